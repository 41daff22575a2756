"""The delay line: a ring of packed counts in bulk RAM."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed
from amaranth.utils import exact_log2

from pulsear.golden.approach.delay import DelayDesign
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter, lookup
from pulsear.hdl.ram import BulkRam
from pulsear.hdl.streams import moves


class Delay(Block):
    """A count in, one out for each tap. 1 clock to store it, then 3 clocks a tap.

    The count is taken with the last tap's read, so it needs no register here.
    """

    def __init__(self, design: DelayDesign) -> None:
        self.design = design
        self.cycles = 1 + 3 * len(design.taps)
        super().__init__(design.bits, design.bits)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        field, index_bits = 16 // design.per_word, exact_log2(design.per_word)
        offsets = [tap * design.channels for tap in design.taps]
        head = Signal(max(max(offsets).bit_length(), index_bits + 1))
        m.submodules.ring = ram = BulkRam(1 << (len(head) - index_bits))
        tap = Counter(len(offsets), "tap")
        stored, arrived, wrapped = Signal(), Signal(), Signal()

        back = lookup([-offset for offset in offsets], tap.value, signed(len(head) + 1))
        place = Signal(signed(len(head) + 1))
        m.d.comb += [place.eq(head + Mux(stored, back, 0)), ram.addr.eq(place[index_bits:])]

        # Counts narrower than a nibble gather in `recent`; the nibble's last write is the whole.
        lane = max(field, 4)
        count, recent = Signal(field), Signal(lane - field)
        gathered = Cat(recent, count)
        m.d.comb += [count.eq(self.i.payload), ram.w_data.eq(gathered.replicate(16 // lane))]
        with m.If(self.i.valid & ~stored):
            chosen = head[exact_log2(lane // field) : index_bits]
            m.d.comb += ram.w_en.eq(Cat(chosen == n * 4 // lane for n in range(4)))
            m.d.sync += [stored.eq(1), recent.eq(gathered[field:])]

        m.d.sync += [
            arrived.eq(stored & ~arrived & ~self.o.valid),
            self.o.valid.eq(arrived | self.o.valid & ~self.o.ready),
        ]
        m.d.comb += self.i.ready.eq(arrived & tap.last)
        # The address holds through both clocks of a read, so these are a clock behind it safely.
        index, silent = Signal(index_bits, reset_less=True), Signal(reset_less=True)
        m.d.sync += [index.eq(place), silent.eq(place[-1] & ~wrapped)]
        with m.If(arrived):
            tap.advance(m)
            m.d.sync += self.o.payload.eq(Mux(silent, 0, ram.r_data.word_select(index, field)))
            if lane > field:
                with m.If(lookup([offset == 0 for offset in offsets], tap.value, 1)):
                    m.d.sync += self.o.payload.eq(count)
        with m.If(moves(self.i)):
            m.d.sync += [stored.eq(0), Cat(head, wrapped).eq(head + 1 | wrapped << len(head))]
        return m
