"""A block as plain Verilog-2005."""

import re
from pathlib import Path
from typing import Any

from amaranth.back.rtlil import convert
from amaranth.hdl import Elaboratable
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pulsear.boards import tools
from pulsear.boards.export.ports import plain_outputs, ports
from pulsear.hdl.block import Block
from pulsear.host.cache import cached

# Bulk RAM loses its initial value: the design needs none, and large RAMs often cannot have one.
SCRIPT = (
    "read_rtlil design.il; delete m:words a:ram_style %d %m t:$meminit_v2 %i;"
    " proc -norom; memory_nordff; opt_clean; memory_collect;"
    " attrmap -modattr -remove top -remove generator; attrmap -remove src -remove full_case;"
    " write_verilog design.v"
)
WAIVERS = """
// Operands are widened by Verilog's own rules, and a case lists its choices by priority.
/* verilator lint_off WIDTH */
/* verilator lint_off CASEOVERLAP */
"""


class _Top(Elaboratable):
    """The block without the `ready` of any stream that cannot stall: a constant is not a port."""

    def __init__(self, block: Block) -> None:
        self._block, members = block, plain_outputs(block)
        for name in members:
            setattr(self, name, getattr(block, name))
        for port in ports(block):
            wires = {"payload": Out(port.width), "valid": Out(1)}
            wires |= {"ready": In(1)} if port.stalls else {}
            members[port.name] = (In if port.is_input else Out)(wiring.Signature(wires))
            setattr(self, port.name, port.link)
        self.signature = wiring.Signature(members)

    def elaborate(self, platform: Any) -> Block:
        return self._block


def to_verilog(component: Elaboratable, name: str, platform: Any = None) -> str:
    """Each module's name starts with `name`."""
    design = convert(component, name=name, platform=platform, emit_src=False)

    def make(folder: Path) -> None:
        (folder / "design.il").write_text(design)
        tools.yosys(SCRIPT, folder)

    text = (cached("export", design + SCRIPT, make) / "design.v").read_text()
    # Not every tool takes the escaped, dotted names that Amaranth gives to submodules.
    return re.sub(rf"\\{name}(\.\S+) ", lambda m: name + re.sub(r"\W", "_", m[1]) + " ", text)


def verilog(block: Block, name: str) -> str:
    """With no platform, no part instantiates a vendor's cell."""
    return WAIVERS + to_verilog(_Top(block), name)
