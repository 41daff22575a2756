"""A bank of leaky integrators on one multiplier."""

from typing import Any

from amaranth.hdl import Module, Shape, Signal, signed

from pulsear.golden.leaky import BITS, LeakyDesign
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter, lookup
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import moves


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
        m.submodules.mac = mac = Mac()
        # The subtraction is this way round so that its inverters merge into the input's logic.
        rates = [-rate for rate in design.rates[: 1 << len(kind.value)]]
        m.d.comb += [
            mac.a.eq((ram.r_data >> design.shift) - self.i.payload),
            mac.b.eq(lookup(rates, kind.value, signed(16))),
        ]
        new = Signal(shape)
        if shape.width <= len(mac.o):
            m.d.comb += [mac.c.eq(ram.r_data), new.eq(mac.o)]
        else:
            m.d.comb += new.eq(ram.r_data + mac.o)

        fetch, multiply = Signal(init=1), Signal()
        m.d.sync += [
            self.i.ready.eq(fetch | self.i.ready & ~self.i.valid),
            multiply.eq(moves(self.i)),
            self.o.valid.eq(multiply | self.o.valid & ~self.o.ready),
            fetch.eq(moves(self.o)),
        ]
        with m.If(moves(self.o)):
            slot.advance(m)
            kind.advance(m)
            with m.If(slot.last):
                m.d.sync += self.fresh.eq(0)

        m.d.comb += [
            mac.update.eq(multiply),
            ram.r_addr.eq(slot.value),
            ram.blank.eq(self.fresh),
            ram.w_addr.eq(slot.value),
            ram.w_en.eq(self.o.valid),
            ram.w_data.eq(new),
            self.o.payload.eq(new >> design.shift),
        ]
        return m
