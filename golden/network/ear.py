"""The ear in front of a network that listens: the detector's first six stages."""

from pulsear.golden.approach.decimator import DecimatorParams
from pulsear.golden.approach.ear import EarParams
from pulsear.golden.approach.filterbank import FilterBankParams
from pulsear.golden.approach.pulses import PulsesParams
from pulsear.golden.device.frames import SAMPLE_RATE
from pulsear.golden.graph import Graph
from pulsear.golden.network.naming import NamingParams


class Ear(EarParams):
    """The defaults suit speech: 32 bands up to 4 kHz, whose pulses are counted every 16 ms."""

    decimator: DecimatorParams = DecimatorParams(factor=3)
    bank: FilterBankParams = FilterBankParams(channels=32, low=150, high=3800)
    pulses: PulsesParams = PulsesParams(step=250, bits=10)
    naming: NamingParams = NamingParams()

    @property
    def step_samples(self) -> int:
        return self.decimator.factor * self.pulses.step

    @property
    def step_rate(self) -> float:
        return SAMPLE_RATE / self.step_samples

    @property
    def tail_samples(self) -> int:
        """The silence that follows a file: time for the network to fall quiet, and to be named."""
        return (2 * self.naming.quiet_steps(self.step_rate) + 1) * self.step_samples

    def graph(self) -> Graph:
        """From 16-bit samples to each step's pulse counts."""
        stages = tuple(self.ear_stages(SAMPLE_RATE))
        return Graph(stages=stages, sample_rate=SAMPLE_RATE, microphones=1)
