"""CONP: groups of competing pulsed neurons, each with a gate and two control neurons."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal, signed
from amaranth.lib import data, wiring

from pulsear.golden import leaky
from pulsear.golden.approach.conp import DRIVE_BITS, ConpDesign
from pulsear.hdl.approach.neurons import FIRING, Neurons
from pulsear.hdl.datapath import DatapathBlock
from pulsear.hdl.parts import Counter, lookup
from pulsear.hdl.streams import link, moves

DRIVE = signed(DRIVE_BITS)
# A group's control neurons: NFD fires when no neuron is at its threshold, MFD when several are.
CONTROL = data.StructLayout({"nfd": 1, "mfd": 1})


class Conp(DatapathBlock):
    """One round of competition for each frame.

    Ports:
        i: group by group, the gate's drive and then each competitive neuron's.
        o: the firing of the same neurons, as `Neurons` gives it. A gate never fires.

    Latency and throughput are those of `hdl.leaky`: on its own datapath, a neuron every 4 clocks.
    """

    def __init__(self, design: ConpDesign, shares: bool = False) -> None:
        self.design = design
        self._neurons = neurons = Neurons(design.neurons, shares, gated=True)
        self.turns, self.cycles = neurons.turns, neurons.cycles
        super().__init__(DRIVE, FIRING, neurons.needs, neurons.shares)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        m.submodules.neurons = neurons = self._neurons
        self.lend_datapath(m, neurons)
        link(m, neurons.o, wiring.flipped(self.o), "CONP's firing")

        # Only one neuron is under way at a time, so this counter serves input and output alike.
        neuron = Counter(design.size, "neuron")
        competes, gate_open = Signal(), Signal()
        one_above, several_above = Signal(), Signal()
        # The groups' control neurons queue up: the present group's are first, and leave at its end.
        controls: Any = Signal(data.ArrayLayout(CONTROL, design.groups))
        control: Any = Signal(CONTROL)
        above = self.o.payload.above
        m.d.comb += [
            control.nfd.eq(gate_open & ~one_above & ~above),
            control.mfd.eq(gate_open & (several_above | one_above & above)),
        ]
        with m.If(moves(self.o)):
            neuron.advance(m)
            m.d.sync += competes.eq(~neuron.last)
            with m.If(~competes):
                m.d.sync += gate_open.eq(above), one_above.eq(0), several_above.eq(0)
            with m.Elif(above):
                m.d.sync += one_above.eq(1), several_above.eq(one_above)
            with m.If(neuron.last):
                m.d.sync += controls.eq(Cat(controls, control)[CONTROL.size :])

        pulses = Cat(controls[0].nfd & competes, controls[0].mfd & competes)
        push = lookup([0, design.control, -design.control], pulses, signed(leaky.BITS))
        m.d.comb += [
            neurons.i.payload.eq(self.i.payload + push),
            neurons.i.valid.eq(self.i.valid),
            self.i.ready.eq(neurons.i.ready),
            neurons.allowed.eq(gate_open & competes),
        ]
        return m
