"""The detector's parameters in physical units, and the integers that they give."""

import math
from typing import Self

from pydantic import Field, model_validator

from pulsear.golden.approach import layers, synapses
from pulsear.golden.approach.conp import ConpDesign, ConpParams
from pulsear.golden.approach.dc import DcDesign, DcParams
from pulsear.golden.approach.decimator import DecimatorDesign, DecimatorParams
from pulsear.golden.approach.delay import DelayDesign
from pulsear.golden.approach.events import EventsDesign, EventsParams
from pulsear.golden.approach.filterbank import FilterBankDesign, FilterBankParams
from pulsear.golden.approach.layers import Layer, LayersDesign
from pulsear.golden.approach.learning import LearningDesign, LearningParams
from pulsear.golden.approach.lm2 import Lm2Design
from pulsear.golden.approach.lso import LsoDesign, LsoParams
from pulsear.golden.approach.pulses import PulsesDesign, PulsesParams
from pulsear.golden.approach.root import RootDesign, RootParams
from pulsear.golden.approach.synapses import SynapsesDesign
from pulsear.golden.leaky import LeakyDesign, leak
from pulsear.golden.params import REFLASHING, Frozen, param, require


class Design(Frozen):
    """Every integer that is fixed at synthesis. Golden and gateware are both built from this."""

    sample_rate: int = Field(ge=8000, le=192_000)
    decimator: DecimatorDesign
    dc: DcDesign
    bank: FilterBankDesign
    root: RootDesign
    envelope: LeakyDesign
    pulses: PulsesDesign
    delay: DelayDesign
    traces: LeakyDesign
    lso: LsoDesign
    lm2: Lm2Design | None  # with the sparse engine only
    network: SynapsesDesign | LayersDesign
    learning: LearningDesign | None = None  # if the sparse engine learns as it detects
    conp: ConpDesign
    events: EventsDesign

    @model_validator(mode="after")
    def _joined(self) -> Self:
        channels, rows, network = len(self.bank.channels), len(self.lso.rows), self.network
        joints: list[set[object]] = [
            {channels, self.envelope.slots, self.pulses.channels, self.delay.channels},
            {self.pulses.bits, self.delay.bits},
            {channels * len(self.delay.taps), self.traces.slots, self.lso.traces},
            {self.envelope.signed, not self.traces.signed, True},
            {network.outputs, len(self.conp.neurons.thresholds), self.events.neurons + 1},
            {self.events.tick % self.rounds, 0},
        ]
        if isinstance(network, LayersDesign):
            joints += [{rows, self.lso.per_step, network.inputs}, {self.lm2, self.learning, None}]
        else:
            lm2 = self.lm2 and (self.lm2.neurons, len(self.lm2.table))
            joints += [{(rows, self.lso.per_step), (network.rows, 1)}]
            joints += [{lm2, (network.inputs, len(self.lso.ladder) + 1)}]
            size = math.prod(network.padded)
            require(size <= synapses.IMAGE_BYTES, "conp.neurons: the weights pass 64 KB")
        require(all(len(joint) == 1 for joint in joints), "the blocks' sizes do not agree")
        return self

    @property
    def rounds(self) -> int:
        return self.network.rounds if isinstance(self.network, LayersDesign) else 1

    @property
    def step_samples(self) -> int:
        """Input samples per network step."""
        return self.decimator.factor * self.pulses.step

    @property
    def tick_samples(self) -> int:
        """Input samples per packet of output."""
        return self.step_samples * self.events.tick // self.rounds


class EnvelopeParams(Frozen):
    cutoff: float = param(400.0, "corner of the one-pole low-pass filter in Hz", ge=1, le=4000)


class NetworkParams(Frozen):
    layers: tuple[Layer, ...] = param(
        (), "hidden layers, each {units, span, stride, recurrent}; with none, LM2 feeds CONP"
    )
    sensitivity: float = param(
        0.0, "log-odds added to every event, for a network with layers", REFLASHING, ge=-8, le=8
    )
    weight_bits: int = param(8, "bits kept of each weight, to study width", REFLASHING, ge=2, le=8)


class Params(Frozen):
    """The defaults are the paper's Tables 1 and 2, at the microphone's rate."""

    sample_rate: int = param(46_875, "input samples per second", ge=8000, le=192_000)
    decimator: DecimatorParams = DecimatorParams()
    dc: DcParams = DcParams()
    bank: FilterBankParams = FilterBankParams()
    root: RootParams = RootParams()
    envelope: EnvelopeParams = EnvelopeParams()
    pulses: PulsesParams = PulsesParams()
    lso: LsoParams = LsoParams()
    network: NetworkParams = NetworkParams()
    conp: ConpParams = ConpParams()
    learning: LearningParams = LearningParams()
    events: EventsParams = EventsParams()

    @model_validator(mode="after")
    def _suits_the_engine(self) -> Self:
        if self.network.layers:
            require(self.conp.beta == 0, "conp.beta must be 0 in a network with layers")
            require(
                not self.learning.on_device, "learning.on_device is for a network without layers"
            )
        else:
            require(self.network.sensitivity == 0, "network.sensitivity needs network.layers")
            whole = self.network.weight_bits == 8
            require(whole or not self.learning.on_device, "learning.on_device needs 8-bit weights")
            require(self.conp.rounds == 1, "conp.rounds needs network.layers")
        return self

    @property
    def bank_rate(self) -> float:
        return self.sample_rate / self.decimator.factor

    @property
    def step_rate(self) -> float:
        return self.bank_rate / self.pulses.step

    def learning_design(self) -> LearningDesign:
        rows = self.bank.channels * len(self.lso.compare)
        return self.learning.design(self.conp.tau, self.step_rate, rows)

    def design(self) -> Design:
        channels, step_rate = self.bank.channels, self.step_rate
        lso = self.lso.design(channels, all_at_once=bool(self.network.layers))
        outputs = self.conp.neurons + 1
        lm2: Lm2Design | None = None
        network: Frozen
        if self.network.layers:
            network = LayersDesign.parse(
                {
                    "channels": channels,
                    "arrays": len(self.lso.compare),
                    "middle": (len(lso.ladder) + 1) // 2,
                    "hidden": self.network.layers,
                    "outputs": outputs,
                    "rounds": self.conp.rounds,
                }
            )
            conp = self.conp.design(step_rate, layers.UNIT, layers.UNIT, layers.MOST_DRIVE + 1)
        else:
            lm2 = Lm2Design.of(self.lso)
            network = SynapsesDesign(rows=len(lso.rows), inputs=lm2.neurons, outputs=outputs)
            share = (1 << synapses.DRIVE_SHIFT) / len(lso.rows)
            conp = self.conp.design(
                step_rate, synapses.UNIT * share, synapses.GATE_WEIGHT * share, synapses.MOST_DRIVE
            )
        decimator, dc = self.decimator.design(), self.dc.design(self.bank_rate)
        bank = self.bank.design(self.bank_rate)
        gain = decimator.worst_gain * bank.worst_gain(dc.shift)
        require(gain < 1.99, "bank.width: the filters could overflow; make them narrower")
        envelope = leak(1 / (2 * math.pi * self.envelope.cutoff), self.bank_rate)
        taps = [round(delay * step_rate) for delay in self.lso.delay]
        return Design.parse(
            {
                "sample_rate": self.sample_rate,
                "decimator": decimator,
                "dc": dc,
                "bank": bank,
                "root": self.root.design(),
                "envelope": LeakyDesign.of("envelope.cutoff", [envelope], channels, signed=True),
                "pulses": self.pulses.design(channels),
                "delay": DelayDesign.parse(
                    {"channels": channels, "bits": self.pulses.bits, "taps": taps}
                ),
                "traces": self.lso.trace_design(channels, step_rate),
                "lso": lso,
                "lm2": lm2,
                "network": network,
                "learning": self.learning_design() if self.learning.on_device else None,
                "conp": conp,
                "events": self.events.design(self.conp.neurons, step_rate, self.conp.rounds),
            }
        )
