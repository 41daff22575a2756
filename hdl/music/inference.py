"""The Takagi-Sugeno core."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from amaranth.hdl import Module
from amaranth.lib import wiring

from pulsear.golden.music.network import COLUMNS, RULES, SOFTMIN
from pulsear.hdl.core import Core
from pulsear.hdl.music.mean import Mean
from pulsear.hdl.music.rules import Rules, clocks
from pulsear.hdl.packets import Packets
from pulsear.hdl.parts import join
from pulsear.hdl.softmin import Softmin


class Inference(Core):
    """Records in; a packet with the output of each. The next record runs while one is divided.

    `sizes`, each network's rules and inputs, only sets `cycles`: the slowest record's, per word.
    """

    def __init__(self, sizes: Iterable[tuple[int, int]] = ((RULES, COLUMNS - 1),)) -> None:
        super().__init__()
        rules, inputs = max(sizes, key=lambda size: clocks(*size) / (size[1] + 1))
        self.blocks = {
            "rules": Rules(rules, inputs),
            "strengths": Softmin(SOFTMIN),
            "mean": Mean(),
            "packets": Packets(1),
        }
        self.taps = {name: block.o for name, block in self.blocks.items()}
        waits = rules + 2 + Mean.cycles  # at worst, for the record before
        self.cycles = -(-max(self.blocks["rules"].cycles, waits) // (inputs + 1))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        for name, block in self.blocks.items():
            m.submodules[name] = block
        rules, *_, packets = self.blocks.values()
        wiring.connect(m, wiring.flipped(self.load), rules.load)
        wiring.connect(m, wiring.flipped(self.i), rules.i)
        for source, sink in pairwise(self.blocks.values()):
            join(m, source.o, sink.i)
        wiring.connect(m, packets.o, wiring.flipped(self.o))
        return m
