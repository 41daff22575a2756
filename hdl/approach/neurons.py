"""A bank of pulsed neurons."""

from typing import Any

from amaranth.hdl import Array, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In

from pulsear.golden import leaky
from pulsear.golden.approach.neurons import NeuronsDesign
from pulsear.hdl.datapath import DatapathBlock
from pulsear.hdl.leaky import integrators
from pulsear.hdl.parts import at_least, lookup
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import link, moves

FIRING = data.StructLayout({"above": 1, "fired": 1})


class Neurons(DatapathBlock):
    """Leaky potentials with a threshold and a refractory period.

    Ports:
        i: each neuron's 15-bit drive in turn.
        o: for the same neurons, whether it is `above` its threshold, and whether it `fired`. The
            next drive is taken only after this has gone.
        allowed: only if `gated`. While it is low no neuron fires. It must hold while `o` waits.

    Latency and throughput are those of `hdl.leaky`: on its own datapath, a neuron every 4 clocks.
    """

    allowed: Signal

    def __init__(self, design: NeuronsDesign, shares: bool = False, gated: bool = False) -> None:
        self.design, self.gated = design, gated
        self._potentials = potentials = integrators(design.potential, shares)
        self.turns, self.cycles = potentials.turns, potentials.cycles
        gate = {"allowed": In(1)} if gated else {}
        super().__init__(signed(leaky.BITS), FIRING, potentials.needs, potentials.shares, **gate)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        m.submodules.potentials = potentials = self._potentials
        self.lend_datapath(m, potentials)
        link(m, wiring.flipped(self.i), potentials.i, "the neurons' drive")

        # Most neurons have the same threshold, so each value is compared once and then chosen.
        levels = sorted(set(design.thresholds))
        numbers = [levels.index(threshold) for threshold in design.thresholds]
        level = lookup(numbers, potentials.slot, len(levels).bit_length())
        above = Array(at_least(potentials.o.payload, each) for each in levels)[level]

        steps_bits = max(1, design.rest.bit_length())
        m.submodules.rest = rest = StateRam(steps_bits, len(design.thresholds))
        resting = rest.r_data.any()
        fired = above & ~resting & (self.allowed if self.gated else 1)
        m.d.comb += [
            rest.r_addr.eq(potentials.slot),
            rest.r_en.eq(~self.o.valid),
            rest.blank.eq(potentials.fresh),
            rest.w_addr.eq(potentials.slot),
            rest.w_en.eq(moves(self.o)),
            rest.w_data.eq(Mux(fired, design.rest, rest.r_data - resting)),
            self.o.payload.above.eq(above),
            self.o.payload.fired.eq(fired),
            self.o.valid.eq(potentials.o.valid),
            potentials.o.ready.eq(self.o.ready),
        ]
        return m
