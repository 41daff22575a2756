import os
from pathlib import Path

import pytest
from hypothesis import settings

from pulsear.cli.main import main

ROOT = Path(__file__).parent.parent
os.environ["PATH"] += os.pathsep + str(ROOT / ".tools" / "bin")
os.environ.setdefault("PULSEAR_CACHE", str(ROOT / "build" / "cache"))

settings.register_profile("quick", max_examples=20, deadline=None, derandomize=True)
settings.load_profile("quick")


@pytest.fixture
def pulsear(capfd):
    """Run the command line in this process, and return (exit code, stdout, stderr)."""

    def run(*args):
        try:
            main([str(arg) for arg in args])
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        return code, *capfd.readouterr()

    return run
