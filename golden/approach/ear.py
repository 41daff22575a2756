"""The ear: the stages from a microphone's samples to each step's pulse counts."""

import math
from collections.abc import Iterator

from pulsear.golden.approach.dc import DcParams
from pulsear.golden.approach.decimator import DecimatorParams
from pulsear.golden.approach.filterbank import FilterBankParams
from pulsear.golden.approach.pulses import PulsesParams
from pulsear.golden.approach.root import RootParams
from pulsear.golden.leaky import LeakyDesign, leak
from pulsear.golden.params import Frozen, param, require
from pulsear.golden.stage import Stage


class EnvelopeParams(Frozen):
    cutoff: float = param(400.0, "corner of the one-pole low-pass filter in Hz", ge=1, le=4000)

    def design(self, channels: int, rate: float) -> LeakyDesign:
        loss = leak(1 / (2 * math.pi * self.cutoff), rate)
        return LeakyDesign.of("envelope.cutoff", [loss], channels, signed=True)


class EarParams(Frozen):
    """The defaults are the paper's."""

    decimator: DecimatorParams = DecimatorParams()
    dc: DcParams = DcParams()
    bank: FilterBankParams = FilterBankParams()
    root: RootParams = RootParams()
    envelope: EnvelopeParams = EnvelopeParams()
    pulses: PulsesParams = PulsesParams()

    def ear_stages(self, sample_rate: int) -> Iterator[Stage]:
        rate, channels = sample_rate / self.decimator.factor, self.bank.channels
        decimator, dc, bank = self.decimator.design(), self.dc.design(rate), self.bank.design(rate)
        gain = decimator.worst_gain * bank.worst_gain(dc.shift)
        require(gain < 1.99, "bank.width: the filters could overflow; make them narrower")
        yield Stage.of("decimator", decimator)
        yield Stage.of("dc", dc)
        yield Stage.of("bank", bank)
        yield Stage.of("root", self.root.design(channels))
        yield Stage.of("envelope", self.envelope.design(channels, rate))
        yield Stage.of("pulses", self.pulses.design(channels))
