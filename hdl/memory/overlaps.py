"""A state against every stored pattern, sixteen neurons on each clock."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from pulsear.golden.memory.recall import Design
from pulsear.hdl.block import Block
from pulsear.hdl.delays import delays
from pulsear.hdl.memory.patterns import Patterns
from pulsear.hdl.parts import register
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import moves

STATE = data.StructLayout({"neurons": 16, "again": 1})


def overlap(design: Design) -> data.StructLayout:
    return data.StructLayout({"last": 1, "again": 1, "differ": range(design.neurons + 1)})


def _ones(bits: Value) -> Value:
    half = len(bits) // 2
    return _ones(bits[:half]) + _ones(bits[half:]) if half else bits


class Overlaps(Block):
    """The words of a state in; for each pattern, the number of neurons that differ from it."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.cycles = design.words + design.patterns * max(design.words, 7) + 3  # for a state
        super().__init__(STATE, overlap(design), has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        again, differ = register(1, "again"), register(design.neurons.bit_length(), "differ")
        patterns = Patterns(m, design, self.load)
        word, pattern = patterns.word, patterns.pattern
        m.submodules.state = state = StateRam(16, max(2, design.words))
        running, owed = Signal(), Signal()  # `owed`: a result is on its way or waits at `o`

        # The pipeline never stalls. A pattern's last word waits until its sum has somewhere to go.
        issue = running & ~(word.last & owed)
        live, end = delays(m, issue, 1, "live"), delays(m, issue & word.last, 2, "end")
        m.d.comb += [
            self.i.ready.eq(patterns.loaded & ~running & ~owed),
            state.w_addr.eq(word.value),
            state.w_en.eq(moves(self.i)),
            state.w_data.eq(self.i.payload.neurons),
            state.r_addr.eq(word.value),
            self.o.payload.eq(Cat(~running, again, differ)),
        ]
        with m.If(patterns.stored | moves(self.i) | issue):
            word.advance(m)
        with m.If(patterns.stored & word.last | end[0]):
            pattern.advance(m)
        with m.If(moves(self.i)):
            m.d.sync += [running.eq(word.last), again.eq(self.i.payload.again)]
        with m.If(end[0]):
            m.d.sync += [running.eq(~pattern.last), owed.eq(1)]

        spare = 0xFFFF << (design.neurons - 1) % 16 + 1 & 0xFFFF
        differing = (state.r_data ^ patterns.data) & Mux(end[1], 0xFFFF ^ spare, 0xFFFF)
        count, total = Signal(5), Signal(len(differ))
        m.d.sync += [count.eq(Mux(live[1], _ones(differing), 0)), total.eq(total + count)]
        with m.If(end[2]):
            m.d.sync += [differ.eq(total + count), total.eq(0), self.o.valid.eq(1)]
        with m.If(moves(self.o)):
            m.d.sync += [self.o.valid.eq(0), owed.eq(0)]
        return m
