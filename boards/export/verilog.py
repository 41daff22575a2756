"""A block as plain Verilog-2005."""

import re
from importlib.metadata import version
from pathlib import Path

from amaranth.back.rtlil import convert

from pulsear.boards import tools
from pulsear.hdl.block import Block
from pulsear.host.cache import cached

# Bulk RAM loses its initial value: the design needs none, and large RAMs often cannot have one.
SCRIPT = (
    "read_rtlil design.il; delete m:words a:ram_style %d %m t:$meminit_v2 %i;"
    " proc -norom; memory_nordff; opt_clean; memory_collect;"
    " attrmap -modattr -remove top -remove generator; attrmap -remove src -remove full_case;"
    " write_verilog design.v"
)
HEADER = """\
// {name}: {what}, written by pulsear {version}. Do not edit.
//
// Clock   Everything is on the rising edge of clk.
// Reset   rst is synchronous and active high. One clock of it is enough, and is needed first.
// Streams A word moves on an edge with valid and ready both high. Once valid is high, it and the
//         payload hold until then. Valid never waits for ready.
// Order   {order}
// Memory  Initial values of memories are part of the design, and must reach the chip.

// Operands are widened by Verilog's own rules, and a case lists its choices by priority.
/* verilator lint_off WIDTH */
/* verilator lint_off CASEOVERLAP */
"""


def verilog(block: Block, name: str, what: str) -> str:
    """With no platform, no part instantiates a vendor's cell. Each module's name starts `name`."""
    design = convert(block, name=name, emit_src=False)

    def make(folder: Path) -> None:
        (folder / "design.il").write_text(design)
        tools.yosys(SCRIPT, folder)

    text = (cached("export", design + SCRIPT, make) / "design.v").read_text()
    # Not every tool takes the escaped, dotted names that Amaranth gives to submodules.
    text = re.sub(rf"\\{name}(\.\S+) ", lambda m: name + re.sub(r"\W", "_", m[1]) + " ", text)
    order = "Words on i give words on o."
    if "load" in block.signature.members:
        order = f"After every reset, send the bytes of {name}_weights.hex on load, then words on i."
    return HEADER.format(name=name, what=what, version=version("pulsear"), order=order) + text
