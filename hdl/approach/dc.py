"""DC removal."""

from typing import Any

from amaranth.hdl import Module, Signal, signed

from pulsear.golden.approach.dc import DcDesign
from pulsear.golden.approach.decimator import FRACTION
from pulsear.hdl.block import Block
from pulsear.hdl.parts import register
from pulsear.hdl.streams import moves, offer

BITS = 16 + FRACTION


class Dc(Block):
    """Takes a running mean off the samples.

    Ports:
        i: 24-bit samples.
        o: 25-bit ones, on the same scale.

    Latency is 1 clock, and it takes a sample every 2.
    """

    cycles = 2

    def __init__(self, design: DcDesign) -> None:
        self.design = design
        super().__init__(signed(BITS), signed(BITS + 1))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        # An iCE40 adder inverts its output for free but not its inputs, so both registers hold
        # complements: a subtraction then needs no inverters.
        not_mean, not_out = Signal(signed(BITS), init=-1), register(signed(BITS + 1), "not_out")
        m.d.comb += [self.i.ready.eq(~self.o.valid), self.o.payload.eq(~not_out)]
        offer(m, self.o, moves(self.i))
        with m.If(self.i.ready):
            m.d.sync += not_out.eq(~(self.i.payload - ~not_mean))
        with m.If(moves(self.o)):
            m.d.sync += not_mean.eq(not_mean - (self.o.payload >> self.design.shift))
        return m
