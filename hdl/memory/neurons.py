"""The neurons' next state. Few patterns pull on them at all, so only those are summed."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, wiring

from pulsear.golden.memory.stages import NeuronsDesign
from pulsear.hdl.block import Block
from pulsear.hdl.delayed import delayed
from pulsear.hdl.loaded_ram import LoadedRam
from pulsear.hdl.memory.payloads import STATE, TAG
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import StateRam
from pulsear.hdl.softmin import strength_layout
from pulsear.hdl.streams import moves, offer

READS = 2  # clocks to read a pull from the list, and then a word of its pattern


class Neurons(Block):
    """Lists the patterns that pull, and gives each neuron the sign of their sum.

    With K patterns pulling, a neuron takes K + 1 clocks, and a word three more than its neurons.

    Ports:
        load: the patterns, each padded to the design's `stride`.
        i: a `softmin.strength_layout` with a `TAG` for each pattern, in order, at one a clock.
        o: a `STATE` for each word. It has `again` unless one pattern pulls alone or time is up.
    """

    gathers = True

    def __init__(self, design: NeuronsDesign) -> None:
        self.design = design
        self.cycles = design.words * (16 * (design.patterns + 1) + READS + 1)  # if all pull
        super().__init__(strength_layout(design.softmin), STATE, has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, given, out = self.design, self.i.payload, self.o.payload
        pull = data.StructLayout(
            {"strength": len(given.strength), "negative": 1, "pattern": range(design.patterns)}
        )
        m.submodules.pulls = pulls = StateRam(pull.size, design.patterns + 1)
        m.submodules.patterns = patterns = LoadedRam(design.patterns * design.stride)
        wiring.connect(m, wiring.flipped(self.load), patterns.load)
        pattern, word = Counter(design.patterns, "pattern"), Counter(design.words, "word")
        neuron = Counter(16, "neuron")
        count, place = Signal.like(pulls.w_addr), Signal.like(pulls.r_addr)  # of the list
        arriving: Any = Signal(pull)
        listed, final_step = pull(pulls.r_data), Signal()
        m.d.comb += [
            arriving.strength.eq(given.strength),
            arriving.negative.eq(TAG(given.tag).negative),
            arriving.pattern.eq(pattern.value),
            pulls.w_addr.eq(count),
            pulls.w_data.eq(arriving),
            pulls.r_addr.eq(place),
            patterns.addr.eq(Cat(word.value, listed.pattern)),
            out.again.eq((count > 1) & ~final_step),
        ]

        adding, deciding = Signal(), Signal()
        with m.FSM():
            with m.State("list"):
                m.d.comb += self.i.ready.eq(~self.load.ready)
                with m.If(moves(self.i)):
                    pattern.advance(m)
                    with m.If(given.strength.any()):
                        m.d.comb += pulls.w_en.eq(1)
                        m.d.sync += count.eq(count + 1)
                    with m.If(given.last):
                        m.d.sync += final_step.eq(TAG(given.tag).final_step)
                        m.next = "sum"
            with m.State("sum"):
                with m.If(place != count):
                    m.d.comb += adding.eq(1)
                    m.d.sync += place.eq(place + 1)
                with m.Else():
                    m.d.comb += deciding.eq(1)
                    m.d.sync += place.eq(0)
                    neuron.advance(m)
                    with m.If(neuron.last):
                        m.next = "give"
            with m.State("give"), m.If(moves(self.o)):
                word.advance(m)
                m.next = "sum"
                with m.If(word.last):
                    m.d.sync += count.eq(0)
                    m.next = "list"

        # The sum runs two clocks behind those states, as the two RAMs answer.
        most = design.patterns * design.softmin.peak
        field = Signal(range(-most, most + 1))
        strength = delayed(m, listed.strength, 1, "strength")
        stored = patterns.data.bit_select(delayed(m, neuron.value, READS, "neuron"), 1)
        upwards = stored != delayed(m, listed.negative, 1, "negative")
        with m.If(delayed(m, adding, READS, "adding")):
            m.d.sync += field.eq(field + Mux(upwards, strength, -strength))
        with m.If(delayed(m, deciding, READS, "deciding")):
            m.d.sync += out.neurons.eq(Cat(out.neurons[1:], field >= 0)), field.eq(0)
        offer(m, self.o, delayed(m, deciding & neuron.last, READS, "complete"))
        return m
