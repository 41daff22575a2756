"""Imports go rightwards only, and `--help` loads nothing heavy."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
RANK = {"cli": 0, "api": 1, "sim": 2, "boards": 3, "hdl": 4, "host": 4, "golden": 5}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", RANK)
def test_imports_go_rightwards(folder):
    allowed = {folder} | {other for other in RANK if RANK[other] > RANK[folder]}
    paths = list((ROOT / folder).rglob("*.py"))
    assert paths
    for path in paths:
        used = {name.split(".")[1] for name in imported(path) if name.startswith("pulsear.")}
        assert used <= allowed, path


def test_help_imports_no_large_library():
    script = "from pulsear.cli.main import main; main(['--help'])"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", script], capture_output=True, text=True
    )
    modules = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "verify" in done.stdout and "click" in modules
    assert not modules & {"numpy", "amaranth", "pydantic", "rich"}
