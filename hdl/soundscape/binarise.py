"""Which nodes stimulate LEGION."""

from typing import Any

from amaranth.hdl import Module, Signal

from pulsear.golden.soundscape.binarise import SIMILARITY_BITS, BinariseDesign
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import moves


class Binarise(Block):
    """A marked similarity joins the moving average, in 4 clocks a tap. Any other is compared with
    the average, in 2 clocks, and gives a bit.
    """

    def __init__(self, design: BinariseDesign) -> None:
        self.design = design
        self.cycles = 4 * design.order + 1
        super().__init__(SIMILARITY_BITS + 1, 1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, similar, best = self.design, self.i.payload[:-1], self.i.payload[-1]
        m.submodules.history = ram = StateRam(SIMILARITY_BITS, design.order)
        m.submodules.mac = mac = Mac(accumulate=True)
        tap, oldest = Counter(design.order, "tap"), Counter(design.order, "oldest")
        clock, fresh = Signal(2), Signal(init=1)  # a tap is stored, read, multiplied and added
        store, add = self.i.valid & best & (clock == 0), clock == 3
        m.d.comb += [
            ram.r_addr.eq(tap.value),
            ram.w_addr.eq(tap.value),
            ram.w_en.eq(store & (fresh | (tap.value == oldest.value))),
            ram.w_data.eq(similar),
            mac.a.eq(ram.r_data),
            mac.b.eq(design.weight),
            mac.load.eq(~add),
            mac.update.eq(add | store & (tap.value == 0)),
            self.i.ready.eq(add & tap.last | moves(self.o)),
        ]
        with m.If(self.i.valid & best):
            m.d.sync += clock.eq(clock + 1)
        with m.If(add):
            tap.advance(m)
            with m.If(tap.last):
                oldest.advance(m)
                m.d.sync += fresh.eq(0)
        m.d.sync += [
            self.o.valid.eq(self.i.valid & ~best & ~moves(self.o)),
            self.o.payload.eq(similar > mac.o[SIMILARITY_BITS:][:SIMILARITY_BITS]),
        ]
        return m
