"""The comment at the top of an exported design: how to drive it, and what its ports carry."""

import inspect
import textwrap
from collections.abc import Sequence
from importlib.metadata import version

from pulsear.boards.export.bench import vector_file
from pulsear.boards.export.ports import Port, describe, plain_outputs, ports
from pulsear.golden.stage import Frame, Stage
from pulsear.hdl.block import Block
from pulsear.hdl.core import Core

RULES = """\
{name}: {what}, written by pulsear {version}. Do not edit.

Clock   Everything is on the rising edge of clk.
Reset   rst is synchronous and active high. One clock of it is enough, and is needed first.
Streams A word moves on an edge with valid and ready both high. Once valid is high, it and the
        payload hold until then. Valid never waits for ready.
Memory  Initial values of memories are part of the design, and must reach the chip.

Ports, as NAME__payload, NAME__valid and NAME__ready. s16 is a signed number of 16 bits.
"""


def _order(frame: Frame, most: str = "") -> str:
    if frame == Frame(1, 1):
        return "One value at a time."
    if frame.rows == 1:
        return f"Rows of {frame.columns} values, from value 0."
    if frame.columns == 1:
        return f"Frames of {most}{frame.rows} values, in order."
    return f"Frames of {most}{frame.rows} rows of {frame.columns} values, row by row."


def _port(name: str, port: Port, stages: Sequence[Stage]) -> str:
    notes = {
        "load": f"After every reset and before any input, all of {vector_file(name, port)}.",
        "i": _order(stages[0].design.takes),
        "o": _order(stages[-1].design.gives, "at most "),
    }
    note = notes.get(port.name, "See below for the order.")
    if not port.stalls:
        note += " It has no ready: a word moves whenever valid is high."
    return textwrap.fill(
        f"{describe(port.link.payload.shape())}. {note}",
        width=97,
        initial_indent=f"  {port.name:9} {'in' if port.is_input else 'out':4}",
        subsequent_indent=" " * 16,
    )


def header(block: Block, stages: Sequence[Stage], name: str, what: str) -> str:
    """`stages` are those that `block` is made of."""
    text = RULES.format(name=name, what=what, version=version("pulsear"))
    text += "\n".join(_port(name, port, stages) for port in ports(block))
    for output, member in plain_outputs(block).items():
        text += f"\n  {output:9} out {describe(member.shape)}. Plain wires, which may be left open."
    if isinstance(block, Core):
        ends = {"first block, which takes i": stages[0], "last block, which gives o": stages[-1]}
        text += "\n\n" + textwrap.fill(f"Stages: {', '.join(block.blocks)}.", 97)
        if block.graph.microphones > 1:
            text += "\nThe microphones' samples alternate on i."
        for which, stage in ends.items():
            text += f"\n\nThe {which}:\n{_manual(block.blocks[stage.name])}"
    else:
        text += f"\n\nThe block:\n{_manual(block)}"
    return "".join(f"// {line}".rstrip() + "\n" for line in text.splitlines())


def _manual(block: Block) -> str:
    """A block's docstring says what its values mean, and gives its latency and throughput."""
    return textwrap.indent(inspect.getdoc(type(block)) or "", "| ", lambda line: True)
