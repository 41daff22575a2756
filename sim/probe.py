"""A simulation-only wrapper that brings a block's streams out as plain ports."""

from collections.abc import Mapping
from typing import Any

from amaranth.hdl import Cat, Module, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from pulsear.hdl.block import Block
from pulsear.hdl.parts import join
from pulsear.hdl.streams import moves


def _values(payload: Any) -> list[Value]:
    """A payload as golden lists it: an array is one value for each element."""
    if isinstance(payload.shape(), data.ArrayLayout):
        return [Value.cast(element) for element in payload]
    return [Value.cast(payload)]


class Probe(wiring.Component):
    """Bit n of `moved` is set when port `tap<n>` carries a value of the stage `stages[n]`."""

    def __init__(self, block: Block, taps: Mapping[str, stream.Interface]) -> None:
        self.block = block
        self._taps = [(name, tap, v) for name, tap in taps.items() for v in _values(tap.payload)]
        self.stages = [name for name, _, _ in self._taps]
        self.shapes = [value.shape() for _, _, value in self._taps]
        members = {
            "i": In(stream.Signature(32)),
            "load": In(stream.Signature(8)),
            "o_ready": In(1),
            "o_valid": Out(1),
            "o_payload": Out(len(Value.cast(block.o.payload))),
            "moved": Out(len(self._taps)),
        }
        super().__init__(members | {f"tap{n}": Out(s) for n, s in enumerate(self.shapes)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.core = block = self.block
        ports: dict[str, Any] = vars(self)
        for name in sorted({"i", "load"} & set(block.signature.members)):
            join(m, ports[name], getattr(block, name))
        m.d.comb += [
            block.o.ready.eq(ports["o_ready"]),
            ports["o_valid"].eq(block.o.valid),
            ports["o_payload"].eq(block.o.payload),
            ports["moved"].eq(Cat(moves(tap) for _, tap, _ in self._taps)),
            *(ports[f"tap{n}"].eq(value) for n, (_, _, value) in enumerate(self._taps)),
        ]
        return m
