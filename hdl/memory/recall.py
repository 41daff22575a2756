"""The associative memory's core."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import wiring

from pulsear.golden.memory.recall import Design
from pulsear.golden.memory.rules import STEPS
from pulsear.hdl.core import Core
from pulsear.hdl.memory.costs import Costs
from pulsear.hdl.memory.neurons import Neurons
from pulsear.hdl.memory.overlaps import Overlaps
from pulsear.hdl.packets import Packets
from pulsear.hdl.softmin import Softmin
from pulsear.hdl.streams import moves


class Recall(Core):
    """A cue in; its state goes round the loop until one pattern pulls, and leaves as a packet.

    `cycles` is for a recall that takes every step with every pattern pulling.
    """

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.blocks = {
            "overlaps": Overlaps(design),
            "costs": Costs(design),
            "pulls": Softmin(design.softmin),
            "states": Neurons(design),
            "packets": Packets(design.words),
        }
        self.taps = {name: block.o for name, block in self.blocks.items()}
        step = sum(block.cycles for block in self.blocks.values())
        self.cycles = -(-STEPS * step // design.words)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for name, block in self.blocks.items():
            m.submodules[name] = block
        overlaps, costs, pulls, neurons, packets = self.blocks.values()
        for source, sink in (overlaps, costs), (costs, pulls), (pulls, neurons):
            wiring.connect(m, source.o, sink.i)
        wiring.connect(m, packets.o, wiring.flipped(self.o))

        # The power comes first. Both copies of the patterns then load at once.
        m.d.comb += self.load.ready.eq(overlaps.load.ready)
        for block in costs, overlaps, neurons:
            turn = 1 if block is costs else ~costs.load.ready
            m.d.comb += block.load.payload.eq(self.load.payload)
            m.d.comb += block.load.valid.eq(self.load.valid & turn)

        looping, state = Signal(), neurons.o.payload
        with m.If(overlaps.o.valid):
            m.d.sync += looping.eq(1)
        with m.If(moves(self.o) & self.o.payload[8]):
            m.d.sync += looping.eq(0)
        m.d.comb += [
            overlaps.i.payload.eq(Cat(Mux(looping, state.neurons, self.i.payload)[:16], looping)),
            overlaps.i.valid.eq(Mux(looping, neurons.o.valid & state.again, self.i.valid)),
            self.i.ready.eq(overlaps.i.ready & ~looping),
            packets.i.payload.eq(state.neurons),
            packets.i.valid.eq(neurons.o.valid & ~state.again),
            neurons.o.ready.eq(Mux(state.again, overlaps.i.ready, packets.i.ready)),
        ]
        return m
