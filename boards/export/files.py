"""Every file of an exported core or block."""

from numpy.typing import NDArray

from pulsear.boards.export.bench import bench
from pulsear.boards.export.header import header
from pulsear.boards.export.vectors import Vectors
from pulsear.boards.export.verilog import verilog
from pulsear.golden.model import GraphModel
from pulsear.golden.params import require


def files(model: GraphModel, block: str | None, x: NDArray, name: str) -> dict[str, str]:
    """Their text, by name. `name` is the top module's, and `x` enters the model's graph."""
    what = f"the {model.core} core"
    if block is None:
        stages, vectors = model.graph.stages, Vectors.of_core(model, x)
    else:
        stages, vectors = (model.graph.stage(block),), Vectors.of_stage(model, block, x)
        what = f"the {stages[0].name} block of {what}"
    require(vectors.by_port["o"].size, "the bench's input is too short to give any output")
    design = verilog(vectors.block, name)
    text = header(vectors.block, stages, name, what) + design
    return {f"{name}.v": text} | bench(vectors, name, clocked="input clk;" in design)
