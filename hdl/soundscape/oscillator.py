"""One step of one of LEGION's oscillators."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pulsear.golden.soundscape.legion import (
    FLOW_BITS,
    X_BITS,
    X_ZERO,
    Y_BITS,
    Y_SHIFT,
    LegionDesign,
)
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import register
from pulsear.hdl.ram import rom

SLOTS = 2  # from an oscillator's state to its next
CELL = data.StructLayout({"x": X_BITS, "y": Y_BITS})
# All that acts on an oscillator from outside. It is the address in the design's `drive` table.
FORCING = data.StructLayout(
    {
        "active_neighbours": 3,
        "stimulated_neighbours": 3,
        "stimulated": 1,
        "inhibited": 1,
        "noise": 1,
    }
)
FLOW = data.StructLayout({"x": X_BITS, "excites": 1, "inhibits": 1})  # a word of the `flow` table


class Oscillator(wiring.Component):
    """Steps one oscillator in each slot of a `Schedule`, with a latency of two slots.

    Ports:
        read, write: the schedule's strobes.
        cell: a `CELL`, from a slot's second clock to the next slot's first.
        forcing: a `FORCING`, on the clock that ends the slot.
        stepped: the next `CELL`, from the second clock of the slot after next until that ends.
        excites, inhibits: whether its new x acts on its neighbours, and on the global inhibitor.
    """

    read: Signal
    write: Signal
    cell: Any
    forcing: Any
    stepped: Any
    excites: Signal
    inhibits: Signal

    def __init__(self, design: LegionDesign) -> None:
        self.design = design
        inputs = {"read": In(1), "write": In(1), "cell": In(CELL), "forcing": In(FORCING)}
        super().__init__(inputs | {"stepped": Out(CELL), "excites": Out(1), "inhibits": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, x, y = self.design, self.cell.x, self.cell.y

        # x takes a step of its forcing, and a table then solves the cubic.
        drive, flow = rom(m, "drive", 16, design.drive), rom(m, "flow", FLOW.size, design.flow)
        forced, flowed = register(Y_SHIFT + FLOW_BITS, "forced"), FLOW(flow.data)
        with m.If(self.read):
            m.d.sync += forced.eq((x << Y_SHIFT) + drive.data - y)
        m.d.comb += [
            drive.addr.eq(self.forcing),
            flow.addr.eq(forced[Y_SHIFT:]),
            flow.en.eq(self.read),
            self.stepped.x.eq(flowed.x),
            self.excites.eq(flowed.excites),
            self.inhibits.eq(flowed.inhibits),
        ]

        # y leaks away, and rises while x is positive.
        m.submodules.leak = leak = Mac()
        m.d.comb += [
            leak.a.eq(y),
            leak.b.eq(design.keep),
            leak.c.eq(Mux(x >= X_ZERO, design.rise, 0)),
            leak.take.eq(self.read),
            leak.take_c.eq(self.read),
            leak.update.eq(self.write),
            self.stepped.y.eq(leak.o[Y_BITS:]),
        ]
        return m
