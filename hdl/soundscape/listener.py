"""The whole soundscape core: its blocks in a chain."""

from itertools import pairwise
from typing import Any

from amaranth.hdl import Cat, Module, Mux
from amaranth.lib import wiring

from pulsear.golden.soundscape.model import Design
from pulsear.golden.soundscape.som import WORDS
from pulsear.hdl.core import Core
from pulsear.hdl.soundscape.binarise import Binarise
from pulsear.hdl.soundscape.legion import Legion
from pulsear.hdl.soundscape.similarity import Similarity
from pulsear.hdl.soundscape.som import Som
from pulsear.hdl.soundscape.trigger import Trigger


class Listener(Core):
    """Feature vectors in, two bytes a word. For each, a packet of its match and LEGION's state.

    LEGION runs on one vector while the map searches for the next. `cycles` is the mean over a
    vector's words: the first waits while the distances of the vector before are sent.
    """

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.som, self.legion = som, legion = Som(design.som), Legion(design.legion)
        binarise = Binarise(design.binarise)
        self.blocks = {
            "som": som,
            "similarity": Similarity(),
            "binarise": binarise,
            "legion": legion,
        }
        outputs = {name: block.o for name, block in self.blocks.items()}
        self.taps = {"map": som.weights, "match": som.match, **outputs, "packets": self.o}
        handover = Trigger.cycles + binarise.cycles + design.som.slots * (Similarity.cycles + 2)
        self.cycles = -(-(handover + max(WORDS * som.cycles, legion.cycles)) // WORDS)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for name, block in self.blocks.items():
            m.submodules[name] = block
        wiring.connect(m, wiring.flipped(self.i), self.som.i)
        wiring.connect(m, wiring.flipped(self.load), self.som.load)
        for before, after in pairwise(self.blocks.values()):
            wiring.connect(m, before.o, after.i)

        # LEGION's bytes cannot come before their match, and the next match waits for them.
        match, oscillators = self.som.match, self.legion.o
        m.d.comb += [
            self.o.payload.eq(
                Mux(self.legion.idle, match.payload, Cat(oscillators.payload, self.legion.last))
            ),
            self.o.valid.eq(oscillators.valid | match.valid & self.legion.idle),
            match.ready.eq(self.o.ready & self.legion.idle),
            oscillators.ready.eq(self.o.ready),
        ]
        return m
