"""The cube root of equation (4)."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed

from pulsear.golden import leaky
from pulsear.golden.approach import filterbank, root
from pulsear.hdl.block import Block
from pulsear.hdl.parts import register
from pulsear.hdl.ram import rom
from pulsear.hdl.streams import moves


class Root(Block):
    """A 31-bit value in, a 15-bit one out. 3 clocks a value when loud, and 10 in silence."""

    cycles = root.MOST_SHIFTS + 3

    def __init__(self, design: root.RootDesign) -> None:
        self.design = design
        super().__init__(signed(filterbank.BITS), signed(leaky.BITS))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        table = rom(m, "table", root.TABLE_BITS, self.design.table)
        magnitude, negative = register(root.MAGNITUDE_BITS, "magnitude"), register(1, "negative")
        shifts, busy = register(3, "shifts"), Signal()
        sign = self.i.payload[-1]

        done = magnitude[-3:].any() | (shifts == root.MOST_SHIFTS)
        m.d.comb += self.i.ready.eq(~busy & ~self.o.valid)
        m.d.sync += [
            busy.eq(moves(self.i) | busy & ~done),
            self.o.valid.eq(busy & done | self.o.valid & ~self.o.ready),
            shifts.eq(Mux(busy, shifts + 1, 0)),
            magnitude.eq(
                Mux(busy, magnitude << 3, self.i.payload[root.DROPPED :] ^ sign.as_signed())
            ),
        ]
        with m.If(self.i.ready):
            m.d.sync += negative.eq(sign)

        m.d.comb += [
            table.addr.eq(Cat(magnitude[-root.MANTISSA_BITS :], shifts)),
            table.en.eq(busy),  # the table's own register holds the result
            self.o.payload.eq(Mux(negative, -1 ^ table.data, table.data << root.OUTPUT_SHIFT)),
        ]
        return m
