"""A state against every stored pattern, sixteen neurons on each clock."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import wiring

from pulsear.golden.memory.stages import OverlapsDesign
from pulsear.hdl.block import Block
from pulsear.hdl.delayed import delayed
from pulsear.hdl.loaded_ram import LoadedRam
from pulsear.hdl.memory.payloads import STATE, overlap_layout
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import moves, offer

LATENCY = 3  # clocks from reading a pattern's last word to offering its overlap


class Overlaps(Block):
    """Stores a state, and counts for each pattern the neurons that differ from it.

    A pattern takes a clock for each word, and at least four.

    Ports:
        load: the patterns, each padded to the design's `stride`.
        i: a `STATE` for each word of a state.
        o: an `overlap_layout` for each pattern, in order.
    """

    gathers = True

    def __init__(self, design: OverlapsDesign) -> None:
        self.design = design
        self.cycles = design.patterns * max(design.words, LATENCY + 1) + LATENCY
        super().__init__(STATE, overlap_layout(design), has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        m.submodules.patterns = patterns = LoadedRam(design.patterns * design.stride)
        m.submodules.state = state = StateRam(16, max(2, design.words))
        wiring.connect(m, wiring.flipped(self.load), patterns.load)
        word, pattern = Counter(design.words, "word"), Counter(design.patterns, "pattern")
        m.d.comb += [
            patterns.addr.eq(Cat(word.value, pattern.value)),
            state.w_addr.eq(word.value),
            state.w_en.eq(moves(self.i)),
            state.w_data.eq(self.i.payload.neurons),
            state.r_addr.eq(word.value),
        ]

        # The pipeline never stalls, so a pattern's last word waits until `o` has room for the sum.
        result: Any = Signal(overlap_layout(design))
        reading, unsent = Signal(), Signal()  # `unsent`: a sum is on its way, or waits at `o`
        with m.If(moves(self.o)):
            m.d.sync += unsent.eq(0)
        with m.If(moves(self.i) | reading):
            word.advance(m)
        again, last = Signal(), Signal()
        with m.FSM():
            with m.State("take"):
                m.d.comb += self.i.ready.eq(~self.load.ready & ~unsent)
                with m.If(moves(self.i) & word.last):
                    m.d.sync += again.eq(self.i.payload.again)
                    m.next = "compare"
            with m.State("compare"):
                m.d.comb += reading.eq(~(word.last & unsent))
                with m.If(reading & word.last):
                    pattern.advance(m)
                    m.d.sync += unsent.eq(1), last.eq(pattern.last)
                    with m.If(pattern.last):
                        m.next = "take"

        # One clock after the read, count the word's differences. After two, add them up.
        in_last_word = (1 << (design.neurons - 16 * (design.words - 1))) - 1
        used = Mux(delayed(m, word.last, 1, "last_word"), in_last_word, 0xFFFF)
        count, total = Signal(range(17)), Signal.like(result.differ)
        differing = sum((state.r_data ^ patterns.data) & used)
        m.d.sync += count.eq(Mux(delayed(m, reading, 1, "read"), differing, 0))
        complete = delayed(m, reading & word.last, LATENCY - 1, "complete")
        m.d.comb += result.differ.eq(total + count), result.again.eq(again), result.last.eq(last)
        m.d.sync += total.eq(Mux(complete, 0, result.differ))
        offer(m, self.o, complete, result)
        return m
