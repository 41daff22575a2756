"""A bank of pulsed neurons."""

from typing import Any

from amaranth.hdl import Array, Module, Mux, Signal, signed
from amaranth.lib import data

from pulsear.golden import leaky
from pulsear.golden.approach.neurons import NeuronsDesign
from pulsear.hdl.block import Block
from pulsear.hdl.leaky import Leaky
from pulsear.hdl.parts import at_least, lookup
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import moves

FIRING = data.StructLayout({"above": 1, "fired": 1})


class Neurons(Block):
    """Each neuron's drive in, in turn; whether it is at threshold and whether it fires out.

    Latency 3 clocks; 4 clocks a neuron.

    Attributes:
        turn: the neuron whose drive is next. It advances as a neuron's output appears.
        allowed: while a parent holds it low, no neuron fires.
    """

    cycles = Leaky.cycles

    def __init__(self, design: NeuronsDesign) -> None:
        self.design = design
        self._potential = Leaky(design.potential)
        self.turn = self._potential.slot.value
        self.allowed = Signal(init=1)
        super().__init__(signed(leaky.BITS), FIRING)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        m.submodules.potential = potential = self._potential
        m.submodules.rest = rest = StateRam(
            max(1, design.rest.bit_length()), len(design.thresholds)
        )

        levels = sorted(set(design.thresholds))
        level = lookup(
            list(map(levels.index, design.thresholds)), self.turn, len(levels).bit_length()
        )
        above = Array(at_least(potential.o.payload, each) for each in levels)[level]
        resting = Signal(reset_less=True)
        fired = above & self.allowed & ~resting
        m.d.sync += resting.eq(rest.r_data.any())

        m.d.comb += [
            potential.i.payload.eq(self.i.payload),
            potential.i.valid.eq(self.i.valid),
            self.i.ready.eq(potential.i.ready),
            potential.o.ready.eq(~self.o.valid),
            rest.r_addr.eq(self.turn),
            rest.blank.eq(potential.fresh),
            rest.w_addr.eq(self.turn),
            rest.w_en.eq(moves(potential.o)),
            rest.w_data.eq(Mux(fired, design.rest, rest.r_data - resting)),
        ]
        m.d.sync += self.o.valid.eq(moves(potential.o) | self.o.valid & ~self.o.ready)
        with m.If(potential.o.ready):
            m.d.sync += [self.o.payload.above.eq(above), self.o.payload.fired.eq(fired)]
        return m
