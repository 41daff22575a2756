"""Normalisation and the output layer: one division for a whole network."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed

from pulsear.golden.music.network import BITS, SOFTMIN
from pulsear.hdl.block import Block
from pulsear.hdl.delays import delays
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter, register
from pulsear.hdl.softmin import strengths
from pulsear.hdl.streams import moves


class Mean(Block):
    """A round of strengths and consequents in, a clock each; their weighted mean out."""

    cycles = BITS + 4  # after the last

    def __init__(self) -> None:
        super().__init__(strengths(SOFTMIN), signed(16))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.top = top = Mac(accumulate=True)
        m.submodules.bottom = bottom = Mac(accumulate=True)
        clear, dividing, bit = Signal(init=1), Signal(), Counter(BITS, "bit")
        taken = delays(m, moves(self.i), 1, "taken")
        ended = delays(m, moves(self.i) & self.i.payload.last, 2, "ended")
        for mac, b in (top, self.i.payload.tag), (bottom, 1):
            m.d.comb += [mac.a.eq(self.i.payload.strength), mac.b.eq(b)]
            m.d.comb += [mac.update.eq(taken[1] | clear), mac.load.eq(clear)]
        m.d.sync += clear.eq(moves(self.o))
        with m.If(clear | ended[0]):
            m.d.sync += self.i.ready.eq(clear)

        # Long division. The quotient fills the register as the dividend's low half leaves it.
        rest, quotient = register(BITS, "rest"), register(BITS, "quotient")
        shifted = Cat(quotient[-1], rest)
        trial = shifted - bottom.o[:BITS]
        with m.If(ended[2]):
            m.d.sync += [Cat(quotient, rest).eq(top.o), dividing.eq(1)]
        with m.Elif(dividing):
            m.d.sync += [
                rest.eq(Mux(trial[-1], shifted, trial)),
                quotient.eq(Cat(~trial[-1], quotient)),
            ]
            bit.advance(m)
            with m.If(bit.last):
                m.d.sync += [dividing.eq(0), self.o.valid.eq(1)]
        with m.If(moves(self.o)):
            m.d.sync += self.o.valid.eq(0)
        m.d.comb += self.o.payload.eq(Cat(quotient[:-1], ~quotient[-1]).as_signed())
        return m
