"""Words as packets."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, signed

from pulsear.golden.packets import PacketsDesign
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter
from pulsear.hdl.streams import PACKET, moves


class Packets(Block):
    """Makes a packet of every so many words. It has no latency, and gives a byte on every clock.

    Ports:
        i: signed 16-bit words. Each is taken as its high byte leaves.
        o: a `PACKET` for each byte, the low byte of a word first.
    """

    def __init__(self, design: PacketsDesign) -> None:
        self.design, self.cycles = design, 2 * design.words
        super().__init__(signed(16), PACKET)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        word, high = Counter(self.design.words, "word"), Signal()
        m.d.comb += [
            self.o.valid.eq(self.i.valid),
            self.o.payload.data.eq(Mux(high, self.i.payload[8:], self.i.payload[:8])),
            self.o.payload.last.eq(high & word.last),
            self.i.ready.eq(self.o.ready & high),
        ]
        with m.If(moves(self.o)):
            m.d.sync += high.eq(~high)
            with m.If(high):
                word.advance(m)
        return m
