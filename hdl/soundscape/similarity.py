"""The inverse of a distance, from its square."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import data

from pulsear.golden.soundscape.binarise import (
    MANTISSA_BITS,
    MOST_SHIFTS,
    SIMILARITY_BITS,
    TABLE,
    SimilarityDesign,
)
from pulsear.golden.soundscape.som import DISTANCE_BITS
from pulsear.hdl.block import Block
from pulsear.hdl.ram import rom
from pulsear.hdl.soundscape.som import DISTANCE
from pulsear.hdl.streams import moves, offer

SIMILARITY = data.StructLayout({"similarity": SIMILARITY_BITS, "best": 1})


class Similarity(Block):
    """Shifts a square up to its leading one, a bit a clock, and looks up the bits that follow.

    A value takes three clocks and one for each shift, so 23 at most.

    Ports:
        i: a `DISTANCE`.
        o: a `SIMILARITY` for each, with the same mark of the `best`.
    """

    def __init__(self, design: SimilarityDesign) -> None:
        self.cycles = MOST_SHIFTS + 3
        super().__init__(DISTANCE, SIMILARITY)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        table = rom(m, "table", SIMILARITY_BITS, TABLE.tolist())
        square, shifts = Signal(DISTANCE_BITS), Signal(range(MOST_SHIFTS + 1))
        normalised = square[-1] | (shifts == MOST_SHIFTS)
        m.d.comb += [
            table.addr.eq(Cat(square[-1 - MANTISSA_BITS : -1], shifts)),
            self.o.payload.similarity.eq(table.data),
        ]
        with m.FSM() as fsm:
            with m.State("take"):
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += square.eq(self.i.payload.squared), shifts.eq(0)
                m.d.sync += self.o.payload.best.eq(self.i.payload.best)
                with m.If(self.i.valid):
                    m.next = "shift"
            with m.State("shift"):
                with m.If(normalised):
                    m.next = "give"
                with m.Else():
                    m.d.sync += square.eq(square << 1), shifts.eq(shifts + 1)
            with m.State("give"), m.If(moves(self.o)):
                m.next = "take"
        offer(m, self.o, fsm.ongoing("shift") & normalised)
        return m
