"""The inverse of a distance, from its square."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal

from pulsear.golden.soundscape.binarise import MANTISSA_BITS, MOST_SHIFTS, SIMILARITY_BITS, TABLE
from pulsear.golden.soundscape.som import DISTANCE_BITS
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter, register
from pulsear.hdl.ram import rom
from pulsear.hdl.streams import moves


class Similarity(Block):
    """Shifts the square up to its leading one, a bit a clock, and looks up what follows.

    The input is taken with the output, and its mark passes through.
    """

    cycles = MOST_SHIFTS + 3

    def __init__(self) -> None:
        super().__init__(DISTANCE_BITS + 1, SIMILARITY_BITS + 1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        table = rom(m, "table", SIMILARITY_BITS, TABLE.tolist())
        square, busy = register(DISTANCE_BITS, "square"), Signal()
        shifts = Counter(MOST_SHIFTS + 1, "shifts")
        normal = square[-1] | shifts.last
        m.d.sync += [
            busy.eq(self.i.valid & ~moves(self.o)),
            self.o.valid.eq(busy & normal & ~moves(self.o)),
        ]
        with m.If(~busy | ~normal):
            m.d.sync += [
                square.eq(Mux(busy, square << 1, self.i.payload)),
                shifts.value.eq(Mux(busy, shifts.value + 1, 0)),
            ]
        m.d.comb += [
            table.addr.eq(Cat(square[-1 - MANTISSA_BITS : -1], shifts.value)),
            self.o.payload.eq(Cat(table.data, self.i.payload[-1])),
            self.i.ready.eq(moves(self.o)),
        ]
        return m
