import importlib
import os
import pkgutil
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from pulsear.cli.main import main

ROOT = Path(__file__).parent.parent
os.environ["PATH"] += os.pathsep + str(ROOT / ".tools" / "bin")
os.environ.setdefault("PULSEAR_CACHE", str(ROOT / "build" / "cache"))

settings.register_profile("quick", max_examples=20, deadline=None, derandomize=True)
settings.register_profile("thorough", max_examples=200, deadline=None)  # --hypothesis-profile
settings.load_profile("quick")


@cache
def import_all_of_pulsear():
    for folder in "api", "boards", "cli", "golden", "hdl", "host", "sim":
        package = importlib.import_module(f"pulsear.{folder}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            with suppress(ImportError):  # it needs an extra that is not installed
                importlib.import_module(module.name)


def pytest_runtest_setup(item):
    """Hypothesis draws constants from whichever modules are imported. Parallel workers get their
    tests in no fixed order, so they import everything, and every run has the same examples."""
    if item.get_closest_marker("hypothesis") and "PYTEST_XDIST_WORKER" in os.environ:
        import_all_of_pulsear()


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
