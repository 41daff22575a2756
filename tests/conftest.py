import os
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from pulsear.cli.main import main

ROOT = Path(__file__).parent.parent
os.environ["PATH"] += os.pathsep + str(ROOT / ".tools" / "bin")
os.environ.setdefault("PULSEAR_CACHE", str(ROOT / "build" / "cache"))

settings.register_profile("quick", max_examples=20, deadline=None, derandomize=True)
settings.register_profile("thorough", max_examples=200, deadline=None)  # --hypothesis-profile
settings.load_profile("quick")
# Hypothesis also draws constants from whichever modules are imported, which would let the order of
# the tests change their examples.
providers._get_local_constants = providers.Constants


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
