"""From a round of costs to their strengths."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data

from pulsear.golden.softmin import STEPS, SoftminDesign, strength_table
from pulsear.hdl.block import Block
from pulsear.hdl.ram import StateRam, rom
from pulsear.hdl.streams import moves, offer


def cost_layout(design: SoftminDesign) -> data.StructLayout:
    """`last` ends a round. The `tag` belongs to the sender, and passes through unchanged."""
    return data.StructLayout({"last": 1, "tag": design.tag_bits, "cost": design.cost_bits})


def strength_layout(design: SoftminDesign) -> data.StructLayout:
    return data.StructLayout(
        {"last": 1, "tag": design.tag_bits, "strength": range(design.peak + 1)}
    )


class Softmin(Block):
    """Stores a round of costs while it finds the least, and then gives each one's strength.

    It takes and gives an entry on every clock, but never both at once. The first strength comes
    three clocks after the last cost.

    Ports:
        i: a `cost_layout` for each entry of a round.
        o: a `strength_layout` for each, in the same order.
    """

    gathers = True

    def __init__(self, design: SoftminDesign) -> None:
        self.design = design
        self.cycles = design.entries + 2
        super().__init__(cost_layout(design), strength_layout(design))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, given, out = self.design, self.i.payload, self.o.payload
        m.submodules.round = ram = StateRam(given.shape().size, max(2, design.entries))
        table = rom(m, "strengths", len(out.strength), strength_table(design.peak).tolist())
        place, least = Signal.like(ram.r_addr), Signal(design.cost_bits)
        # Giving is a pipeline of two steps, the RAM and the table, which both wait for `o`.
        entry, has_entry = cost_layout(design)(ram.r_data), Signal()
        advance = ~self.o.valid | self.o.ready
        excess = (entry.cost - least)[: design.cost_bits]
        m.d.comb += [
            ram.w_addr.eq(place),
            ram.w_en.eq(moves(self.i)),
            ram.w_data.eq(given),
            ram.r_addr.eq(place),
            ram.r_en.eq(advance),
            table.addr.eq(Mux(excess < STEPS, excess, STEPS - 1)),
            table.en.eq(advance),
            out.strength.eq(table.data),
        ]
        offer(m, self.o, advance & has_entry)
        with m.If(advance):
            m.d.sync += out.tag.eq(entry.tag), out.last.eq(entry.last)

        with m.FSM():
            with m.State("take"):
                m.d.comb += self.i.ready.eq(1)
                with m.If(self.i.valid):
                    m.d.sync += place.eq(place + 1)
                    with m.If((place == 0) | (given.cost < least)):
                        m.d.sync += least.eq(given.cost)
                    with m.If(given.last):
                        m.d.sync += place.eq(0)
                        m.next = "give"
            with m.State("give"), m.If(advance):
                m.d.sync += place.eq(place + 1), has_entry.eq(1)
                with m.If(has_entry & entry.last):
                    m.d.sync += place.eq(0), has_entry.eq(0)
                    m.next = "take"
        return m
