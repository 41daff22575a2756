"""The LM2 arrays: a table from the LSO's position to the neurons that fire."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib import data

from pulsear.golden.approach.lm2 import Lm2Design
from pulsear.golden.approach.lso import POSITION_BITS
from pulsear.hdl.block import Block
from pulsear.hdl.ram import rom
from pulsear.hdl.streams import moves, offer


def firing_pair(neurons: int) -> data.ArrayLayout:
    return data.ArrayLayout((neurons - 1).bit_length(), 2)


class Lm2(Block):
    """Looks up which LM2 neurons mark the edges of an LSO array's firing.

    Ports:
        i: the array's position.
        o: the numbers of two neurons, the first in the low bits. The centre stands for none.

    Latency is 1 clock, and it takes a position every 2.
    """

    cycles = 2

    def __init__(self, design: Lm2Design) -> None:
        self.design = design
        super().__init__(POSITION_BITS, firing_pair(design.neurons))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        pair = firing_pair(self.design.neurons)
        table = rom(m, "table", pair.size, [pair.const(row).as_bits() for row in self.design.table])
        offer(m, self.o, moves(self.i))
        m.d.comb += [
            self.i.ready.eq(~self.o.valid),
            table.addr.eq(self.i.payload),
            table.en.eq(self.i.ready),
            self.o.payload.eq(table.data),
        ]
        return m
