"""`python -m pulsear.sim.verilator FOLDER` installs the test suite's programs there.

They are Verilator, and ABC for the proofs. Nothing is installed if both are on PATH.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from pulsear.golden.errors import InputError

OLDEST = "5.036"  # what cocotb 2 needs


def search_path() -> str | None:
    """PATH with the first folder that holds a recent Verilator moved to the front."""
    for folder in os.get_exec_path():
        if program := shutil.which("verilator", path=folder):
            found = subprocess.check_output([program, "--version"], text=True).split()[1]
            if float(found) >= float(OLDEST):
                # Verilator's scripts get this Python's library, so they need its interpreter too.
                return os.pathsep.join([sysconfig.get_path("scripts"), folder, *os.get_exec_path()])
    return None


def environment() -> dict[str, str]:
    """The variables under which Verilator builds."""
    path = search_path()
    if path is None:
        raise InputError(f"this needs Verilator {OLDEST}; `make test` installs it")
    return {"PATH": path, "OBJCACHE": shutil.which("ccache", path=path) or ""}


async def install(folder: Path) -> None:
    import rattler

    # ccache spares each testbench the compilation of Verilator's own runtime.
    packages = await rattler.solve(
        ["conda-forge"],
        [f"verilator>={OLDEST}", "ccache", "yosys"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, folder.resolve(), show_progress=False)


if __name__ == "__main__" and not (search_path() and shutil.which("yosys-abc")):
    print("Installing Verilator and ABC from conda-forge (about 400 MB)", file=sys.stderr)
    asyncio.run(install(Path(sys.argv[1])))
