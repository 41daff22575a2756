"""The LSO arrays: a binary search of the ladder for the ratio of two traces."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, signed

from pulsear.golden import leaky
from pulsear.golden.approach.lso import POSITION_BITS, RUNG_SHIFT, LsoDesign
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import StateRam, rom
from pulsear.hdl.streams import moves


class Lso(Block):
    """A step's traces in, a clock each; then `per_step` positions out, `row_cycles` apart."""

    row_cycles = 4 * POSITION_BITS + 4

    def __init__(self, design: LsoDesign) -> None:
        self.design = design
        self.cycles = design.traces + design.per_step * self.row_cycles
        super().__init__(leaky.BITS, POSITION_BITS)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        slot, row = Counter(design.traces, "slot"), Counter(len(design.rows), "row")
        bits = len(slot.value)
        m.submodules.traces = traces = StateRam(leaky.BITS, design.traces)
        rows = rom(m, "rows", max(2 * bits, 1), [a | b << bits for a, b in design.rows])
        # Negated, so that the multiplier's adder compares. A zero is a rung that does not exist.
        rungs = [0, *(-rung for rung in design.ladder)]
        ladder = rom(m, "ladder", signed(16), rungs + [0] * ((1 << POSITION_BITS) - len(rungs)))

        m.submodules.margin = margin = Mac()
        m.d.comb += [
            margin.a.eq(traces.r_data),
            margin.b.eq(ladder.data),
            margin.c.eq(traces.r_data << RUNG_SHIFT),
            margin.take_c.eq(0),
        ]
        passed = ladder.data[-1] & ~margin.o[-1] & margin.o[: leaky.BITS + RUNG_SHIFT].any()

        position, trial = self.o.payload, Signal(POSITION_BITS)
        clock = Counter(4, "clock")  # ladder, operands, margin, decision
        m.d.comb += [
            traces.w_addr.eq(slot.value),
            traces.w_en.eq(self.i.ready),
            traces.w_data.eq(self.i.payload),
            traces.r_addr.eq(rows.data[bits:]),
            rows.addr.eq(row.value),
            ladder.addr.eq(position | trial),
        ]
        with m.FSM():
            with m.State("Fill"):
                m.d.comb += self.i.ready.eq(1)
                with m.If(moves(self.i)):
                    slot.advance(m)
                    with m.If(slot.last):
                        m.next = "First"
            with m.State("Row"):
                m.next = "First"
            with m.State("First"):
                m.d.comb += traces.r_addr.eq(rows.data[:bits])
                m.next = "Second"
            with m.State("Second"):
                m.d.comb += margin.take_c.eq(1)
                m.d.sync += [position.eq(0), trial[-1].eq(1)]
                m.next = "Search"
            with m.State("Search"):
                clock.advance(m)
                with m.If(clock.last):
                    m.d.sync += [
                        position.eq(position | Mux(passed, trial, 0)),
                        trial.eq(trial >> 1),
                    ]
                    with m.If(trial[0]):
                        m.next = "Offer"
            with m.State("Offer"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    row.advance(m)
                    m.next = "Fill"
                    if design.per_step > 1:
                        with m.If(~row.last):
                            m.next = "Row"
        return m
