"""A simulation-only wrapper that brings a block's streams out as plain ports."""

from typing import Any

from amaranth.hdl import Cat, Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pulsear.boards.export.ports import elements, ports
from pulsear.hdl.block import Block
from pulsear.hdl.core import Core
from pulsear.hdl.streams import moves


class Probe(wiring.Component):
    """Only wires. Its taps are a core's streams, or the outputs of any other block.

    Ports:
        Each stream of the block, under the same name, with its payload as plain bits.
        moved: bit k is high on a clock on which a word moves on tap k.
        value0, value1...: the payloads of all the taps, as golden lists them.

    Attributes:
        values: for each value's port, the number of its tap, and its shape.
    """

    def __init__(self, block: Block) -> None:
        self.block, self.ports = block, ports(block)
        outputs = {port.name: port.link for port in self.ports if not port.is_input}
        self.taps = block.taps if isinstance(block, Core) else outputs
        payloads = [elements(tap.payload) for tap in self.taps.values()]
        self._values = [value for payload in payloads for value in payload]
        self.values = [(k, v.shape()) for k, payload in enumerate(payloads) for v in payload]
        members = {
            port.name: (In if port.is_input else Out)(stream.Signature(port.width))
            for port in self.ports
        }
        members |= {f"value{n}": Out(value.shape()) for n, value in enumerate(self._values)}
        super().__init__(members | {"moved": Out(len(self.taps))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = self.block
        own: dict[str, Any] = vars(self)
        for port in self.ports:
            outer = own[port.name]
            source, sink = (outer, port.link) if port.is_input else (port.link, outer)
            m.d.comb += sink.valid.eq(source.valid), sink.payload.eq(source.payload)
            if port.stalls or port.is_input:
                m.d.comb += source.ready.eq(sink.ready)
        m.d.comb += own["moved"].eq(Cat(moves(tap) for tap in self.taps.values()))
        m.d.comb += [own[f"value{n}"].eq(value) for n, value in enumerate(self._values)]
        return m
