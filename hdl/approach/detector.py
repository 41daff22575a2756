"""The whole detector: its blocks in a chain."""

from itertools import pairwise
from typing import Any

from amaranth.hdl import Module
from amaranth.lib import fifo, wiring

from pulsear.golden import leaky
from pulsear.golden.approach.layers import LayersDesign
from pulsear.golden.approach.params import Design
from pulsear.hdl.approach.conp import Conp
from pulsear.hdl.approach.dc import Dc
from pulsear.hdl.approach.decimator import Decimator
from pulsear.hdl.approach.delay import Delay
from pulsear.hdl.approach.events import Events
from pulsear.hdl.approach.filterbank import FilterBank
from pulsear.hdl.approach.layers import Layers
from pulsear.hdl.approach.learning import Learner
from pulsear.hdl.approach.lm2 import Lm2
from pulsear.hdl.approach.lso import Lso
from pulsear.hdl.approach.pulses import Pulses
from pulsear.hdl.approach.root import Root
from pulsear.hdl.approach.synapses import Synapses
from pulsear.hdl.block import Block
from pulsear.hdl.core import Core
from pulsear.hdl.leaky import Leaky
from pulsear.hdl.parts import join
from pulsear.hdl.streams import moves

QUEUE = 256  # samples


class Detector(Core):
    """16-bit samples in, a packet of firings and the present class out on each tick.

    The blocks work at the same time, each on its own multiplier and RAM. Samples that come every
    `cycles` clocks are each taken before the next.
    """

    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design = design
        network = design.network
        drive: Block
        if isinstance(network, LayersDesign):
            drive = Layers(network)
        else:
            drive = Learner(design.learning, network) if design.learning else Synapses(network)
        blocks: dict[str, Block | None] = {
            "decimator": Decimator(design.decimator),
            "dc": Dc(design.dc),
            "bank": FilterBank(design.bank),
            "root": Root(design.root),
            "envelope": Leaky(design.envelope),
            "pulses": Pulses(design.pulses),
            "delay": Delay(design.delay),
            "traces": Leaky(design.traces),
            "lso": Lso(design.lso),
            "lm2": Lm2(design.lm2) if design.lm2 else None,
            "drive": drive,
            "conp": Conp(design.conp),
            "events": Events(design.events),
        }
        self.blocks = {name: block for name, block in blocks.items() if block}
        self.taps = {}
        for name, block in self.blocks.items():
            if isinstance(block, Layers):
                self.taps["layers"] = block.potentials
            self.taps[name] = block.o
        self.cycles = self._cycles()

    def _cycles(self) -> int:
        design, cost = self.design, {name: block.cycles for name, block in self.blocks.items()}
        # On a step's last sample every channel also goes through the delay and the traces, and the
        # LSO takes no trace while it searches. The filters run on into the blocks between.
        fan_out = design.delay.channels * (1 + Leaky.cycles * len(design.delay.taps))
        last_sample = max(cost["bank"], fan_out + Lso.row_cycles)
        step = (design.pulses.step - 1) * cost["bank"] + last_sample
        network = cost["drive"] + design.rounds * (cost["conp"] + 4)
        if design.lm2:
            network = max(cost["drive"], cost["conp"]) + cost["lm2"] + 4
        else:
            network += cost["lso"] + last_sample
        if isinstance(learner := self.blocks["drive"], Learner):
            network += -(-learner.lesson_cycles // min(learner.design.gap, QUEUE))
        sustained = -(-max(step, network) // design.step_samples)
        # The decimator holds one sample for the filters while it gathers the next.
        factor = design.decimator.factor
        burst = -(-(last_sample + cost["decimator"]) // (2 * factor - 1))
        return max(sustained, burst, cost["decimator"])

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for name, block in self.blocks.items():
            m.submodules[name] = block
        inlet, learner = self.blocks["decimator"].i, self.blocks["drive"]
        if isinstance(learner, Learner):  # samples queue up while it changes its weights
            m.submodules.queue = queue = fifo.SyncFIFOBuffered(width=16, depth=QUEUE)
            conp = self.blocks["conp"].o
            m.d.comb += [
                queue.w_data.eq(self.i.payload),
                queue.w_en.eq(self.i.valid),
                self.i.ready.eq(queue.w_rdy),
                inlet.payload.eq(queue.r_data),
                inlet.valid.eq(queue.r_rdy),
                queue.r_en.eq(inlet.ready),
                learner.firing.eq(conp.payload),
                learner.heard.eq(moves(conp)),
            ]
        else:
            wiring.connect(m, wiring.flipped(self.i), inlet)
        wiring.connect(m, self.blocks["events"].o, wiring.flipped(self.o))
        for before, after in pairwise(self.blocks.values()):
            # Counts are scaled to fill a trace.
            shift = leaky.BITS - self.design.delay.bits if isinstance(before, Delay) else 0
            join(m, before.o, after.i, shift)

        labels, weights = self.blocks["events"].load, self.blocks["drive"].load
        m.d.comb += [
            labels.payload.eq(self.load.payload),
            labels.valid.eq(self.load.valid),
            weights.payload.eq(self.load.payload),
            weights.valid.eq(self.load.valid & ~labels.ready),
            self.load.ready.eq(weights.ready),
        ]
        return m
