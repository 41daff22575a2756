"""From a round of costs to their strengths."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import data

from pulsear.golden.softmin import STEPS, SoftminDesign
from pulsear.hdl.block import Block
from pulsear.hdl.parts import register
from pulsear.hdl.ram import StateRam, rom
from pulsear.hdl.streams import moves


def costs(design: SoftminDesign) -> data.StructLayout:
    return data.StructLayout({"last": 1, "tag": design.tag_bits, "cost": design.cost_bits})


def strengths(design: SoftminDesign) -> data.StructLayout:
    return data.StructLayout(
        {"last": 1, "tag": design.tag_bits, "strength": range(design.peak + 1)}
    )


class Softmin(Block):
    """Keeps a round while it finds the least cost, then sends it on. A clock an entry, each way."""

    def __init__(self, design: SoftminDesign) -> None:
        self.design = design
        self.cycles = design.entries + 2  # after the last cost
        super().__init__(costs(design), strengths(design))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, out = self.design, self.o.payload
        m.submodules.round = ram = StateRam(costs(design).size, max(2, design.entries))
        table = rom(m, "powers", len(out.strength), design.table().tolist())
        place, sending, held = Signal.like(ram.r_addr), Signal(), Signal()
        entry = costs(design)(ram.r_data)

        # The least cost is kept inverted: an iCE40's carry chain adds, but does not subtract.
        inverse = Signal(design.cost_bits)
        with m.If(moves(self.i)):
            m.d.sync += sending.eq(self.i.payload.last)
            with m.If(~(self.i.payload.cost + inverse)[-1]):
                m.d.sync += inverse.eq(~self.i.payload.cost)
        excess = (Cat(1, entry.cost) + Cat(1, inverse))[1:-1]
        bits = (STEPS - 1).bit_length()

        advance, ending = ~self.o.valid | self.o.ready, held & entry.last
        tag, last = register(design.tag_bits, "tag"), register(1, "last")
        m.d.comb += [
            self.i.ready.eq(~sending),
            ram.w_addr.eq(place),
            ram.w_en.eq(moves(self.i)),
            ram.w_data.eq(self.i.payload),
            ram.r_addr.eq(place),
            ram.r_en.eq(advance),
            table.addr.eq(excess[:bits] | excess[bits:].any().replicate(bits)),
            table.en.eq(advance),
            out.as_value().eq(Cat(last, tag, table.data)),
        ]
        with m.If(moves(self.i) & self.i.payload.last | advance & ending):
            m.d.sync += place.eq(0)
        with m.Elif(moves(self.i) | advance & sending):
            m.d.sync += place.eq(place + 1)
        with m.If(advance):
            m.d.sync += [held.eq(sending & ~ending), self.o.valid.eq(held)]
            m.d.sync += [tag.eq(entry.tag), last.eq(entry.last)]
            with m.If(ending):
                m.d.sync += [sending.eq(0), inverse.eq(0)]
        return m
