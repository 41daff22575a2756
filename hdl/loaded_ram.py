"""Bulk RAM that is filled once with weights, and from then on only read."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import BulkRam
from pulsear.hdl.streams import moves


class LoadedRam(wiring.Component):
    """A table of 16-bit words that loads itself after every reset.

    Ports:
        load: every word in order, low byte first, at a byte a clock. It is ready until it is full.
        addr, data: once it is full, `data` is the word at the `addr` of the clock before.
    """

    load: stream.Interface
    addr: Signal
    data: Signal

    def __init__(self, depth: int) -> None:
        self.depth = depth
        super().__init__(
            {"load": In(stream.Signature(8)), "addr": In(range(depth)), "data": Out(16)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.ram = ram = BulkRam(self.depth)
        filling, high, full = Counter(self.depth, "filling"), Signal(), Signal()
        m.d.comb += [
            self.load.ready.eq(~full),
            ram.addr.eq(Mux(full, self.addr, filling.value)),
            self.data.eq(ram.r_data),
        ]
        ram.write_byte(m, moves(self.load), high, self.load.payload)
        with m.If(moves(self.load)):
            m.d.sync += high.eq(~high)
            with m.If(high):
                filling.advance(m)
                m.d.sync += full.eq(filling.last)
        return m
