"""A bank of leaky integrators on one multiplier."""

from typing import Any

from amaranth.hdl import Module, Shape, Signal, signed

from pulsear.golden.leaky import BITS, LeakyDesign
from pulsear.hdl.core import Block
from pulsear.hdl.parts import Counter, lookup, moves, register
from pulsear.hdl.ram import StateRam


class Leaky(Block):
    """One 15-bit value in and one out for each slot in turn. Latency 2 clocks; 4 clocks a value.

    Attributes:
        slot: whose turn it is. It advances as the output is taken.
        fresh: high on the first turn after a reset.
    """

    cycles = 4

    def __init__(self, design: LeakyDesign) -> None:
        self.design = design
        self.slot = Counter(design.slots, "slot")
        self.fresh = Signal(init=1)
        super().__init__(Shape(BITS, design.signed), Shape(BITS, design.signed))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, slot = self.design, self.slot
        shape = Shape(BITS + design.shift, design.signed)
        m.submodules.state = ram = StateRam(shape, design.slots)

        kind = Counter(len(design.rates) if len(set(design.rates)) > 1 else 1, "kind")
        error, rate = register(signed(16), "error"), register(signed(16), "rate")
        old, new = register(signed(shape.width + 1), "old"), register(shape, "new")
        m.d.sync += [
            error.eq(self.i.payload - (ram.r_data >> design.shift)),
            rate.eq(lookup(design.rates[: 1 << len(kind.value)], kind.value, 15)),
            old.eq(ram.r_data),
        ]

        fetch, multiply = Signal(init=1), Signal()
        m.d.sync += [
            self.i.ready.eq(fetch | self.i.ready & ~self.i.valid),
            multiply.eq(moves(self.i)),
            self.o.valid.eq(multiply | self.o.valid & ~self.o.ready),
            fetch.eq(moves(self.o)),
        ]
        with m.If(multiply):
            m.d.sync += new.eq(old + error * rate)
        with m.If(moves(self.o)):
            slot.advance(m)
            kind.advance(m)
            with m.If(slot.last):
                m.d.sync += self.fresh.eq(0)

        m.d.comb += [
            ram.r_addr.eq(slot.value),
            ram.blank.eq(self.fresh),
            ram.w_addr.eq(slot.value),
            ram.w_en.eq(self.o.valid),
            ram.w_data.eq(new),
            self.o.payload.eq(new >> design.shift),
        ]
        return m
