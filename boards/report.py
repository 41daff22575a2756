"""What a build uses, in all and by block, from nextpnr's files."""

import json
from collections import Counter
from pathlib import Path

from pulsear.boards.flow import Family

SHELL_PARTS = ("microphone", "queue", "loader", "indicator", "sender", "receiver")


def totals(folder: Path, family: Family) -> dict[str, tuple[int, int]]:
    """For each kind of cell, how many are used and how many the chip has."""
    table = json.loads((folder / "report.json").read_text())["utilization"]
    counts = {kind: table.get(cell, {}) for kind, cell in family.cells.items()}
    return {kind: (n.get("used", 0), n.get("available", 0)) for kind, n in counts.items()}


def fmax_mhz(folder: Path) -> float:
    clocks = json.loads((folder / "report.json").read_text())["fmax"].values()
    return min(clock["achieved"] for clock in clocks)


def by_block(folder: Path, family: Family, blocks: list[str]) -> dict[str, dict[str, int]]:
    """Cells by the block that their name comes from; "rest" is timing, faults, reset and glue.

    The design is optimised as a whole, so logic on a border may count towards a neighbour.
    """
    owners = {name: f"shell.core.{name}." for name in blocks}
    owners |= {name: f"shell.{name}." for name in SHELL_PARTS} | {"rest": ""}
    (top,) = json.loads((folder / "packed.json").read_text())["modules"].values()
    counts = Counter(
        (next(owner for owner, prefix in owners.items() if name.startswith(prefix)), cell["type"])
        for name, cell in top["cells"].items()
    )
    return {
        owner: {kind: counts[owner, cell] for kind, cell in family.cells.items()}
        for owner in owners
    }
