"""A platform for simulation, on which RAM powers up as it may on a chip."""

import random

from amaranth.hdl import Const, Shape


class Junk:
    """Give it as `platform`: RAM starts with junk, and bulk RAM reads junk after a write."""

    def __init__(self, seed: int = 1) -> None:
        self._random = random.Random(seed)

    def junk(self, shape: Shape | int, depth: int) -> list[int]:
        return [Const(self._random.getrandbits(64), shape).value for _ in range(depth)]
