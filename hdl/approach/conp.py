"""CONP: a bank of pulsed neurons, its gate, and the NFD and MFD control neurons."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal, signed
from amaranth.lib import wiring

from pulsear.golden import leaky
from pulsear.golden.approach.conp import ConpDesign
from pulsear.hdl.approach.neurons import FIRING, Neurons
from pulsear.hdl.block import Block
from pulsear.hdl.parts import lookup
from pulsear.hdl.streams import moves

DRIVE = signed(leaky.BITS - 1)


class Conp(Block):
    """The input potential's drive in, then each competitive neuron's; their firing out.

    Latency 3 clocks; 4 clocks a neuron.
    """

    def __init__(self, design: ConpDesign) -> None:
        self.design = design
        self.cycles = Neurons.cycles * len(design.neurons.thresholds)
        super().__init__(DRIVE, FIRING)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.neurons = neurons = Neurons(self.design.neurons)
        wiring.connect(m, neurons.o, wiring.flipped(self.o))
        is_open, one, several, nfd, mfd = (
            Signal(name=n) for n in ("open", "one", "several", "nfd", "mfd")
        )

        # `turn` is one ahead of the neuron at the output.
        above = self.o.payload.above
        with m.If(moves(self.o)):
            m.d.sync += [one.eq(one | above), several.eq(several | one & above)]
            with m.If(neurons.turn == 1):
                m.d.sync += [is_open.eq(above), one.eq(0), several.eq(0)]
            with m.If(neurons.turn == 0):
                m.d.sync += [
                    nfd.eq(is_open & ~one & ~above),
                    mfd.eq(is_open & (several | one & above)),
                    is_open.eq(0),  # the input potential never fires
                ]

        control, competes = self.design.control, Signal(reset_less=True)
        m.d.sync += competes.eq(neurons.turn != 0)
        push = lookup(
            [0, control, -control], Cat(nfd & competes, mfd & competes), signed(leaky.BITS)
        )
        m.d.comb += [
            neurons.i.payload.eq(self.i.payload + push),
            neurons.i.valid.eq(self.i.valid),
            self.i.ready.eq(neurons.i.ready),
            neurons.allowed.eq(is_open),
        ]
        return m
