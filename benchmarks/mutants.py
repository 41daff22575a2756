"""Seed small faults into the detector's gateware, one at a time, and see whether tests catch them.

python benchmarks/mutants.py [COUNT] [--write]
"""

import ast
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from figures import publish

ROOT = Path(__file__).parent.parent
SWAPS = {ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.Add: ast.Sub, ast.Sub: ast.Add}
SWAPS |= {ast.LShift: ast.RShift, ast.RShift: ast.LShift}
# The tests of each file.
TESTS = {
    "leaky.py": "envelope or dense-traces or too_wide",
    "approach/filterbank.py": "dense-bank",
    "approach/neurons.py": "neurons_alone",
    "approach/events.py": "any_firing",
    "approach/layers.py": "dense-drive",
    "approach/synapses.py": "sparse-drive",
    "approach/learning.py": "learning",
    **{
        f"approach/{n}.py": f"-{n}"
        for n in ("decimator", "dc", "root", "pulses", "delay", "lso", "lm2", "conp")
    },
}


def mutants(source: str) -> Iterator[tuple[int, str, str]]:
    """Each fault's line, what it is, and the whole module with it."""
    tree = ast.parse(source)
    bodies = [n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef) and n.name == "elaborate"]
    for node in [node for body in bodies for node in ast.walk(body)]:
        if isinstance(node, ast.BinOp) and type(node.op) in SWAPS:
            field, wrong = "op", SWAPS[type(node.op)]()
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
            field, wrong = "operand", ast.UnaryOp(ast.Invert(), node.operand)
        elif isinstance(node, ast.Call) and ast.unparse(node).endswith((".eq(0)", ".eq(1)")):
            field, wrong = "args", [ast.Constant(1 - node.args[0].value)]
        else:
            continue
        before, right = ast.unparse(node), getattr(node, field)
        setattr(node, field, wrong)
        yield node.lineno, f"`{before}` as `{ast.unparse(node)}`", ast.unparse(tree)
        setattr(node, field, right)


def caught(package: Path, selection: str) -> bool:
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-qx",
        "tests/approach/test_gateware.py",
        f"-k={selection}",
    ]
    places = {"PYTHONPATH": str(package.parent), "PULSEAR_CACHE": str(package.parent / "cache")}
    code = subprocess.run(
        command, cwd=ROOT, env=os.environ | places, capture_output=True
    ).returncode
    assert code in (0, 1), f"pytest could not run {selection}"
    return code == 1


def main() -> None:
    count = next((int(word) for word in sys.argv[1:] if word.isdigit()), 50)
    faults = [(n, *fault) for n in TESTS for fault in mutants((ROOT / "hdl" / n).read_text())]
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, "pulsear")
        shutil.copytree(ROOT / "hdl", package / "hdl", ignore=shutil.ignore_patterns("__pycache__"))
        for folder in "api", "boards", "cli", "golden", "host", "sim":
            (package / folder).symlink_to(ROOT / folder)
        assert not caught(package, "dense-dc"), "the tests fail with no fault"
        for name, line, fault, source in random.Random(0).sample(faults, count):
            (package / "hdl" / name).write_text(source)
            found = caught(package, TESTS[name])
            print("caught" if found else "MISSED", name, line, fault, flush=True)
            if not found:
                missed.append((f"`hdl/{name}`", fault.replace("|", r"\|")))
            shutil.copy(ROOT / "hdl" / name, package / "hdl" / name)
    total = f"{count - len(missed)} of {count} caught", f"drawn from {len(faults)}"
    publish("mutants", ["File", "Fault that no test caught"], [*missed, total])


if __name__ == "__main__":
    main()
