"""A core or one stage of it, with what golden says that it takes and gives."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.graph import INPUT
from pulsear.golden.model import GraphModel
from pulsear.hdl.block import Block
from pulsear.hdl.core import Core, create


class Vectors(NamedTuple):
    """`inputs` and `expected` are by port. For a core, `expected` is by stream."""

    block: Block
    inputs: Mapping[str, NDArray]
    expected: Mapping[str, NDArray]
    image: bytes = b""

    @classmethod
    def of_core(cls, model: GraphModel, x: NDArray) -> Self:
        return cls(Core(model.graph), {"i": x}, model.golden().trace(x), model.image())

    @classmethod
    def of_stage(cls, model: GraphModel, name: str, x: NDArray) -> Self:
        """`x` enters the whole graph. Alone, a stage shares no multiplier or RAM."""
        design = model.graph.stage(name).design
        inputs, expected = model.graph.stimulus(name, {INPUT: x, **model.golden().trace(x)})
        return cls(create(design), inputs, expected, design.image(model.loaded_weights()))

    @property
    def by_port(self) -> dict[str, NDArray]:
        """The values on each of the block's ports, `load` among them."""
        outputs = self.expected
        if isinstance(self.block, Core):
            outputs = {"o": self.expected[self.block.graph.output]}
        return {"load": np.frombuffer(self.image, np.uint8), **self.inputs, **outputs}
