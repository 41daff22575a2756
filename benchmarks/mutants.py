"""Seed small faults into the gateware, one at a time, and see whether the tests catch them.

python benchmarks/mutants.py [COUNT] [--write]
"""

import ast
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pytest
from figures import publish

ROOT = Path(__file__).parent.parent
SWAPS = {ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.Add: ast.Sub, ast.Sub: ast.Add}
SWAPS |= {ast.LShift: ast.RShift, ast.RShift: ast.LShift}
APPROACH, SOUNDSCAPE, MUSIC, MEMORY = (
    f"tests/{core}/test_gateware.py" for core in ("approach", "soundscape", "music", "memory")
)
DEVICE = "tests/device/test_faults.py tests/device/test_proofs.py tests/device/test_pins.py"
# For a file, or else for its folder: pytest's arguments for each try, the quickest first.
TESTS = {
    "approach": [APPROACH, "tests/approach/test_verify.py tests/approach/test_proofs.py"],
    "soundscape": [SOUNDSCAPE],
    "music": [MUSIC],
    "memory": [MEMORY],
    "device": [DEVICE, "tests/device/test_commands.py"],
    ".": [f"{MUSIC} {APPROACH}", DEVICE],
}
FIRST = {
    "approach/filterbank.py": "dense-bank",
    "approach/neurons.py": "neurons_alone",
    "approach/events.py": "any_firing",
    "approach/layers.py": "dense-drive",
    "approach/synapses.py": "sparse-drive",
    "approach/learning.py": "learning",
    "leaky.py": "envelope",
    **{
        f"approach/{n}.py": f"-{n}" for n in ("dc", "root", "pulses", "delay", "lso", "lm2", "conp")
    },
}
NOT_BUILT = re.compile(r"in elaborate$|amaranth/(hdl|back|lib)/", re.MULTILINE)


def mutants(source: str) -> Iterator[tuple[int, str, str]]:
    """Each fault's line, what it is, and the whole module with it."""
    tree = ast.parse(source)
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef))
    bodies = [line for f in functions if f.name != "__init__" for line in f.body]
    for node in dict.fromkeys(node for line in bodies for node in ast.walk(line)):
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


def outcome(package: Path, arguments: str) -> str:
    """A fault that keeps the design from elaborating says nothing about the tests."""
    command = [sys.executable, "-m", "pytest", "-qx", "--tb=native", *arguments.split()]
    places = {"PYTHONPATH": str(package.parent), "PULSEAR_CACHE": str(package.parent / "cache")}
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | places, capture_output=True, text=True
    )
    if NOT_BUILT.search(done.stdout) or done.returncode == pytest.ExitCode.INTERRUPTED:
        return "illegal"
    return {pytest.ExitCode.OK: "missed", pytest.ExitCode.TESTS_FAILED: "caught"}[done.returncode]


def tried(package: Path, name: str, source: str) -> str:
    first = [f"{APPROACH} -k={FIRST[name]}"] if name in FIRST else []
    (package / "hdl" / name).write_text(source)
    outcomes = (outcome(package, each) for each in first + TESTS[str(Path(name).parent)])
    result = next((found for found in outcomes if found != "missed"), "missed")
    shutil.copy(ROOT / "hdl" / name, package / "hdl" / name)
    return result


def main() -> None:
    count = next((int(word) for word in sys.argv[1:] if word.isdigit()), 50)
    files = {str(p.relative_to(ROOT / "hdl")): p for p in sorted(ROOT.glob("hdl/**/*.py"))}
    faults = [(name, *fault) for name, path in files.items() for fault in mutants(path.read_text())]
    random.Random(0).shuffle(faults)
    tally, missed = Counter[tuple[str, str]](), []
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, "pulsear")
        shutil.copytree(ROOT / "hdl", package / "hdl", ignore=shutil.ignore_patterns("__pycache__"))
        for folder in "api", "boards", "cli", "golden", "host", "sim":
            (package / folder).symlink_to(ROOT / folder)
        assert outcome(package, f"{APPROACH} -k=dense-dc") == "missed", "a test fails with no fault"
        for name, line, fault, source in faults:
            result = tried(package, name, source)
            print(result, name, line, fault, flush=True)
            if result != "illegal":
                tally[str(Path("hdl", name).parent), result] += 1
            if result == "missed":
                missed.append((f"`hdl/{name}`", fault.replace("|", r"\|")))
            if tally.total() == count:
                break
    folders = sorted({folder for folder, _ in tally})
    rows = [(f"`{folder}`", tally[folder, "caught"], tally[folder, "missed"]) for folder in folders]
    publish("mutants", [f"Folder; {count} faults of {len(faults)}", "Caught", "Missed"], rows)
    publish("missed", ["File", "Fault that no test caught"], missed)


if __name__ == "__main__":
    main()
