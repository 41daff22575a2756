"""How the map and LEGION walk over their nodes: two clocks a slot, steered by a table."""

from collections.abc import Mapping, Sequence
from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import rom


class Schedule(wiring.Component):
    """Steps through the slots of a round, again and again, with a row of a table for each.

    A slot is a clock that reads and a clock that writes, so no RAM does both at once. Only the
    second can be held up, and a pipeline that moves on these two strobes needs no handshakes.
    The table says what each part of such a pipeline is doing in each slot.

    Ports:
        go: lets the slot end. If it is always high, a slot takes two clocks.
        slot: the number of the slot.
        read: high on a slot's first clock.
        waiting: high from the next clock until the slot ends.
        write: high on the clock that ends it.
        plan: the slot's row while `waiting`. While `read`, it is still the row before.
    """

    go: Signal
    slot: Signal
    read: Signal
    waiting: Signal
    write: Signal
    plan: Any

    def __init__(self, layout: data.StructLayout, rows: Sequence[Mapping[Any, Any]]) -> None:
        self.words = [layout.const(row).as_bits() for row in rows]
        strobes = dict.fromkeys(("read", "waiting", "write"), Out(1))
        super().__init__(
            {"go": In(1), "slot": Out(range(len(rows))), **strobes, "plan": Out(layout)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        slot = Counter(len(self.words), "slot")
        table = rom(m, "table", self.plan.shape().size, self.words)
        m.d.comb += [
            table.addr.eq(slot.value),
            self.plan.eq(table.data),
            self.slot.eq(slot.value),
            self.read.eq(~self.waiting),
            self.write.eq(self.waiting & self.go),
        ]
        m.d.sync += self.waiting.eq(~self.write)
        with m.If(self.write):
            slot.advance(m)
        return m
