"""The neurons' next state. Few patterns pull on them at all, so only those are summed."""

from typing import Any

from amaranth.hdl import C, Cat, Module, Mux, Signal
from amaranth.lib import data

from pulsear.golden.memory.recall import NEGATIVE, TIRED, Design
from pulsear.hdl.block import Block
from pulsear.hdl.delays import delays
from pulsear.hdl.mac import Mac
from pulsear.hdl.memory.overlaps import STATE
from pulsear.hdl.memory.patterns import Patterns
from pulsear.hdl.parts import register
from pulsear.hdl.ram import StateRam
from pulsear.hdl.softmin import strengths
from pulsear.hdl.streams import moves


class Neurons(Block):
    """A round of pulls in; the words of a state out. A neuron takes pulls + 1 clocks."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.cycles = design.words * (16 * (design.patterns + 1) + 5)  # if every pattern pulls
        super().__init__(strengths(design.softmin), STATE, has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, given, signs = self.design, self.i.payload, register(16, "signs")
        pull = data.StructLayout(
            {"strength": len(given.strength), "negative": 1, "pattern": range(design.patterns)}
        )
        m.submodules.pulls = pulls = StateRam(pull.size, design.patterns + 1)
        m.submodules.field = field = Mac(accumulate=True)
        listed = pull(pulls.r_data)
        patterns = Patterns(m, design, self.load, listed.pattern)
        word, pattern = patterns.word, patterns.pattern
        count, place = Signal.like(pulls.w_addr), Signal.like(pulls.r_addr)
        running, tired, neuron = Signal(), register(1, "tired"), Signal(4)

        m.d.comb += [
            self.i.ready.eq(patterns.loaded & ~running & ~self.o.valid),
            pulls.w_addr.eq(count),
            pulls.w_en.eq(moves(self.i) & given.strength.any()),
            pulls.w_data.eq(Cat(given.strength, (given.tag & NEGATIVE).any(), pattern.value)),
            pulls.r_addr.eq(place),
            self.o.payload.eq(Cat(signs, count[1:].any() & ~tired)),
        ]
        with m.If(pulls.w_en):
            m.d.sync += count.eq(count + 1)
        with m.If(moves(self.i)):
            m.d.sync += [running.eq(given.last), tired.eq((given.tag & TIRED).any())]
        with m.If(patterns.stored & word.last | moves(self.i)):
            pattern.advance(m)
        with m.If(patterns.stored | moves(self.o)):
            word.advance(m)

        # After a neuron's pulls comes a clock that takes the sign of their sum and clears it.
        closing = place == count
        live = delays(m, running & ~closing, 3, "live", ~running)
        close = delays(m, running & closing, 3, "close", ~running)
        # The signs are scaled up: a narrow product is a false loop to the compiled simulator.
        strength, negative = register(len(given.strength), "strength"), register(1, "negative")
        m.d.sync += [
            place.eq(Mux(live[0], place + 1, 0)),
            strength.eq(listed.strength),
            negative.eq(listed.negative),
        ]
        against = patterns.data.bit_select(neuron, 1) == negative
        m.d.comb += [
            field.a.eq(strength),
            field.b.eq(Cat(C(1 << 14, 15), against)),
            field.load.eq(~live[3]),
        ]
        with m.If(close[2]):
            m.d.sync += neuron.eq(neuron + 1)
        with m.If(close[3]):
            m.d.sync += signs.eq(Cat(signs[1:], ~field.o[-1]))
            with m.If(neuron == 0):
                m.d.sync += [running.eq(0), self.o.valid.eq(1)]
        with m.If(~running):  # drop the seventeenth neuron, which was already under way
            m.d.sync += neuron.eq(0)
        with m.If(moves(self.o)):
            m.d.sync += [self.o.valid.eq(0), running.eq(~word.last)]
            with m.If(word.last):
                m.d.sync += count.eq(0)
        return m
