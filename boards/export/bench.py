"""A self-checking bench and its vectors."""

import string
from importlib import resources
from typing import Any

import numpy as np
from amaranth.hdl import Value
from amaranth.lib import data
from numpy.typing import NDArray

from pulsear.hdl.block import Block

CLOCK = ".clk(clk), .rst(rst),\n      "
LOAD = (
    ".load__payload(weights[loaded]), .load__valid(load_valid), .load__ready(load_ready),\n      "
)


class Template(string.Template):
    delimiter = "@"  # Verilog has other uses for the dollar


def _words(values: NDArray, payload: Any) -> list[str]:
    """Golden's values as payloads in hexadecimal. An array's elements are packed, lowest first."""
    layout, width = payload.shape(), len(Value.cast(payload))
    count = layout.length if isinstance(layout, data.ArrayLayout) else 1
    bits = width // count
    parts = values.astype(np.int64).reshape(-1, count) & (1 << bits) - 1
    return [f"{word:x}\n" for word in (parts << bits * np.arange(count)).sum(1).tolist()]


def bench(
    block: Block, name: str, clocked: bool, weights: bytes, inputs: NDArray, expected: NDArray
) -> dict[str, str]:
    """The files, by name. A block of wires alone is not `clocked`, and has no clk or rst."""
    given, wanted = _words(inputs, block.i.payload), _words(expected, block.o.payload)
    text = Template(resources.files(__package__).joinpath("bench.v").read_text()).substitute(
        name=name,
        weights=len(weights),
        inputs=len(given),
        outputs=len(wanted),
        i_bits=len(Value.cast(block.i.payload)),
        o_bits=len(Value.cast(block.o.payload)),
        optional_ports=CLOCK * clocked + LOAD * ("load" in block.signature.members),
    )
    files = {"bench.v": text, "input.hex": "".join(given), "expected.hex": "".join(wanted)}
    if weights:
        files["weights.hex"] = weights.hex("\n") + "\n"
    return {f"{name}_{part}": content for part, content in files.items()}
