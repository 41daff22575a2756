"""Naming what a listening network has heard."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, signed

from pulsear.golden.network.naming import NamingDesign
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter, at_least, register
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import PACKET


class Naming(Block):
    """Counts each output's pulses over a burst, and names the one with the most when it ends.

    Ports:
        i: each output's pulses on this step.
        o: a `PACKET` for each step: the outputs that fired, then the named one plus 1, or 0.

    An output takes 3 clocks, and the last byte follows the last of them by 2.
    """

    def __init__(self, design: NamingDesign) -> None:
        self.design, self.cycles = design, 3 * design.outputs + 2
        super().__init__(signed(16), PACKET)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, output = self.design, Counter(self.design.outputs, "output")
        pulses = self.i.payload[: design.most_pulses.bit_length()]
        count_bits = (design.longest * design.most_pulses).bit_length()
        m.submodules.counts = ram = StateRam(count_bits, design.outputs)
        count, best = register(count_bits, "count"), Signal(count_bits)
        leader, named = Signal(range(design.outputs)), Signal(range(design.outputs + 1))
        fired, any_fired = Signal(), Signal()
        # The steps of the burst so far, the quiet ones at its end, and those of the last name.
        length = Signal(range(design.longest))
        silence, shown = (Signal(range(design.quiet), name=n) for n in ("silence", "shown"))
        m.d.comb += [
            ram.r_addr.eq(output.value),
            ram.blank.eq(length == 0),  # so a burst starts its counts afresh
            ram.w_addr.eq(output.value),
            ram.w_data.eq(count),
        ]
        with m.FSM():
            with m.State("Read"):
                m.next = "Add"
            with m.State("Add"):
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += count.eq(ram.r_data + pulses), fired.eq(pulses.any())
                with m.If(self.i.valid):
                    m.next = "Write"
            with m.State("Write"):
                m.d.comb += ram.w_en.eq(1), self.o.valid.eq(fired)
                m.d.comb += self.o.payload.data.eq(output.value)
                m.d.sync += any_fired.eq(any_fired | fired)
                with m.If(count > best):
                    m.d.sync += best.eq(count), leader.eq(output.value)
                with m.If(self.o.ready | ~fired):
                    output.advance(m)
                    m.next = "Read"
                    with m.If(output.last):
                        m.next = "Decide"
            with m.State("Decide"):
                m.d.sync += best.eq(0), any_fired.eq(0), shown.eq(shown + 1)
                with m.If(shown == design.quiet - 1):
                    m.d.sync += named.eq(0)
                with m.If(any_fired | length.any()):
                    m.d.sync += length.eq(length + 1), silence.eq(Mux(any_fired, 0, silence + 1))
                    fell_quiet = ~any_fired & (silence == design.quiet - 1)
                    with m.If(fell_quiet | (length == design.longest - 1)):
                        m.d.sync += named.eq(Mux(at_least(best, design.least), leader + 1, 0))
                        m.d.sync += length.eq(0), silence.eq(0), shown.eq(0)
                m.next = "Name"
            with m.State("Name"):
                m.d.comb += self.o.valid.eq(1), self.o.payload.last.eq(1)
                m.d.comb += self.o.payload.data.eq(named)
                with m.If(self.o.ready):
                    m.next = "Read"
        return m
