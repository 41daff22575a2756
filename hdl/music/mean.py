"""Normalisation and the output layer: one division for a whole network."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed

from pulsear.golden.music.network import BITS, MIDDLE, RULES, SOFTMIN, MeanDesign
from pulsear.hdl.block import Block
from pulsear.hdl.delayed import delayed
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter
from pulsear.hdl.softmin import strength_layout
from pulsear.hdl.streams import moves, offer


class Mean(Block):
    """Divides the sum of strength times consequent by the sum of the strengths.

    It takes a rule on every clock, and offers the mean 18 clocks after the last.

    Ports:
        i: a `softmin.strength_layout` for each rule. The tag is its consequent plus `MIDDLE`.
        o: the network's output, rounded down, as a signed word.
    """

    gathers = True

    def __init__(self, design: MeanDesign) -> None:
        self.cycles = BITS + 4  # a clock in each of the other states
        super().__init__(strength_layout(SOFTMIN), signed(16))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        given = self.i.payload
        m.submodules.dividend = dividend = Mac(accumulate=True)
        divisor = Signal(range(RULES * SOFTMIN.peak + 1))
        m.d.comb += [
            dividend.a.eq(given.strength),
            dividend.b.eq(given.tag),
            dividend.update.eq(delayed(m, moves(self.i), 1, "taken") | dividend.load),
        ]

        # Long division. The quotient fills its register as the dividend's low half leaves it.
        rest, quotient, bit = Signal(BITS), Signal(BITS), Counter(BITS, "bit")
        brought_down = Cat(quotient[-1], rest)
        trial = brought_down - divisor
        fits = trial >= 0
        with m.FSM() as fsm:
            with m.State("clear"):
                m.d.comb += dividend.load.eq(1)
                m.d.sync += divisor.eq(0)
                m.next = "sum"
            with m.State("sum"):
                m.d.comb += self.i.ready.eq(1)
                with m.If(self.i.valid):
                    m.d.sync += divisor.eq(divisor + given.strength)
                    with m.If(given.last):
                        m.next = "last_product"
            with m.State("last_product"):
                m.next = "start"
            with m.State("start"):
                m.d.sync += Cat(quotient, rest).eq(dividend.o)
                m.next = "divide"
            with m.State("divide"):
                m.d.sync += rest.eq(Mux(fits, trial, brought_down))
                m.d.sync += quotient.eq(Cat(fits, quotient))
                bit.advance(m)
                with m.If(bit.last):
                    m.next = "give"
            with m.State("give"), m.If(moves(self.o)):
                m.next = "clear"
        offer(m, self.o, fsm.ongoing("divide") & bit.last)
        m.d.comb += self.o.payload.eq(quotient - MIDDLE)
        return m
