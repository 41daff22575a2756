"""How the map and LEGION walk over their nodes: two clocks a slot, steered by a table."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Module, Signal, Value
from amaranth.lib import data

from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import rom


class Beat:
    """A slot is a clock that reads and a clock that writes, so no RAM does both at once.

    Only the second can be held up, and a pipeline that moves on these two strobes needs no
    handshakes inside. What each stage of it is doing in each slot is looked up, not decoded.

    Attributes:
        read: high on a slot's first clock.
        second: high from the next clock until the slot ends.
        write: high on the clock that ends it, when `go` is.
        plan: the slot's row of the table while `second`; the row before while `read`.
    """

    def __init__(self, m: Module, fields: dict[str, int], rows: Sequence[Any]) -> None:
        self.slot = Counter(len(rows), "slot")
        self.go, self.second, self.write = Signal(), Signal(), Signal()
        self.read: Value = ~self.second
        layout = data.StructLayout(fields)
        table = rom(m, "plan", layout.size, [layout.const(row).as_bits() for row in rows])
        self.plan: Any = data.View(layout, table.data)
        m.d.comb += table.addr.eq(self.slot.value), self.write.eq(self.second & self.go)
        m.d.sync += self.second.eq(~self.write)
        with m.If(self.write):
            self.slot.advance(m)
