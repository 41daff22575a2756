"""The sparse synapse engine."""

import math
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed

from pulsear.golden.approach.synapses import DRIVE_SHIFT, SynapsesDesign
from pulsear.hdl.approach.conp import DRIVE
from pulsear.hdl.approach.lm2 import firing_pair
from pulsear.hdl.core import Block
from pulsear.hdl.parts import Counter, moves
from pulsear.hdl.ram import ByteRam


class Synapses(Block):
    """Two firing LM2 neurons in; their summed weights to each CONP neuron out, 4 clocks apart.

    `load` takes the table of weights first. The pair is taken with the last sum.
    """

    def __init__(self, design: SynapsesDesign) -> None:
        self.design = design
        self.cycles = 4 * design.outputs
        super().__init__(firing_pair(design.inputs), DRIVE, load=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        m.submodules.weights = ram = ByteRam(math.prod(design.padded))
        row, neuron = Counter(design.rows, "row"), Counter(design.outputs, "neuron")
        source, loaded = Counter(design.inputs, "source"), Signal()  # `source` counts the load

        # The first weight is on its way, the second is, and the sum is ready.
        first, second, total = Signal(), Signal(), Signal(signed(9))
        m.d.sync += [
            first.eq(loaded & self.i.valid & ~first & ~second & ~self.o.valid),
            second.eq(first),
            self.o.valid.eq(second | self.o.valid & ~self.o.ready),
        ]
        with m.If(first | second):
            m.d.sync += total.eq(total + ram.r_data.as_signed())
        with m.If(moves(self.o)):
            m.d.sync += total.eq(0)

        firing = Mux(first, self.i.payload[1], self.i.payload[0])
        m.d.comb += [
            ram.addr.eq(Cat(neuron.value, Mux(loaded, firing, source.value), row.value)),
            ram.w_en.eq(~loaded),
            ram.w_data.eq(self.load.payload),
            self.load.ready.eq(~loaded),
            self.i.ready.eq(second & neuron.last),
            self.o.payload.eq(total << DRIVE_SHIFT),
        ]
        with m.If(second | moves(self.load)):
            neuron.advance(m)
            with m.If(neuron.last):
                source.advance(m)
                with m.If(loaded | source.last):
                    row.advance(m)
                    m.d.sync += loaded.eq(loaded | row.last)
        return m
