"""The cube root of equation (4)."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed

from pulsear.golden import leaky
from pulsear.golden.approach import filterbank, root
from pulsear.hdl.block import Block
from pulsear.hdl.parts import register
from pulsear.hdl.ram import rom
from pulsear.hdl.streams import moves, offer


class Root(Block):
    """Shifts a magnitude up three bits at a time, then looks up its cube root.

    Ports:
        i: a 31-bit value for each channel in turn.
        o: their 15-bit roots.

    A loud value follows by 2 clocks and takes 3. Each shift adds one, so silence takes 10.
    """

    def __init__(self, design: root.RootDesign) -> None:
        self.design = design
        self.cycles = design.channels * (root.MOST_SHIFTS + 3)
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
            shifts.eq(Mux(busy, shifts + 1, 0)),
            magnitude.eq(
                Mux(busy, magnitude << 3, self.i.payload[root.DROPPED :] ^ sign.as_signed())
            ),
        ]
        offer(m, self.o, busy & done)
        with m.If(self.i.ready):
            m.d.sync += negative.eq(sign)

        m.d.comb += [
            table.addr.eq(Cat(magnitude[-root.MANTISSA_BITS :], shifts)),
            table.en.eq(busy),  # the table's own register holds the result
            self.o.payload.eq(Mux(negative, -1 ^ table.data, table.data << root.OUTPUT_SHIFT)),
        ]
        return m
