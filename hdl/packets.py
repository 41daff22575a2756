"""Words as packets."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal

from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter
from pulsear.hdl.streams import moves


class Packets(Block):
    """Makes a packet of every `words` words, low byte first. A word is taken with its high byte."""

    cycles = 2

    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__(16, 9)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        word, high = Counter(self.words, "word"), Signal()
        m.d.comb += [
            self.o.valid.eq(self.i.valid),
            self.o.payload.eq(Cat(self.i.payload.word_select(high, 8), high & word.last)),
            self.i.ready.eq(self.o.ready & high),
        ]
        with m.If(moves(self.o)):
            m.d.sync += high.eq(~high)
            with m.If(high):
                word.advance(m)
        return m
