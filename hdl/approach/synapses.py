"""The sparse synapse engine."""

import math
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import stream

from pulsear.golden.approach.synapses import DRIVE_SHIFT, SynapsesDesign
from pulsear.hdl.approach.conp import DRIVE
from pulsear.hdl.approach.lm2 import firing_pair
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import ByteRam
from pulsear.hdl.streams import moves, offer


def sum_pair(
    m: Module, o: stream.Interface, wanted: Value, weight: Value, counts: Value | int = 1
) -> tuple[Signal, Signal]:
    """While `wanted`, add up two weights that follow one another out of a RAM, and offer the sum.

    A weight is skipped unless it `counts`. Returns the clocks on which the first and the second
    are at `weight`.
    """
    first, second, total = Signal(), Signal(), Signal(signed(9))
    m.d.sync += first.eq(wanted & ~first & ~second & ~o.valid), second.eq(first)
    offer(m, o, second)
    with m.If((first | second) & counts):
        m.d.sync += total.eq(total + weight)
    with m.If(moves(o)):
        m.d.sync += total.eq(0)
    m.d.comb += o.payload.eq(total << DRIVE_SHIFT)
    return first, second


class Synapses(Block):
    """Adds up the weights from the two LM2 neurons that fire to every neuron of CONP.

    Ports:
        load: the table of weights, by array, LM2 neuron and CONP neuron.
        i: the two that fire, for each array in turn. They are taken with the last sum.
        o: the gate's drive, then each competitive neuron's.

    Latency is 3 clocks, and the sums come 4 apart.
    """

    def __init__(self, design: SynapsesDesign) -> None:
        self.design = design
        self.cycles = 4 * design.outputs
        super().__init__(firing_pair(design.inputs), DRIVE, has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        m.submodules.weights = ram = ByteRam(math.prod(design.padded))
        row, neuron = Counter(design.rows, "row"), Counter(design.outputs, "neuron")
        source, loaded = Counter(design.inputs, "source"), Signal()  # `source` counts the load

        first, second = sum_pair(m, self.o, loaded & self.i.valid, ram.r_data.as_signed())
        firing = Mux(first, self.i.payload[1], self.i.payload[0])
        m.d.comb += [
            ram.addr.eq(Cat(neuron.value, Mux(loaded, firing, source.value), row.value)),
            ram.w_en.eq(~loaded),
            ram.w_data.eq(self.load.payload),
            self.load.ready.eq(~loaded),
            self.i.ready.eq(second & neuron.last),
        ]
        with m.If(second | moves(self.load)):
            neuron.advance(m)
            with m.If(neuron.last):
                source.advance(m)
                with m.If(loaded | source.last):
                    row.advance(m)
                    m.d.sync += loaded.eq(loaded | row.last)
        return m
