"""A core, compiled, with every transfer on its taps recorded."""

import ctypes
import os
import weakref
from importlib import resources
from pathlib import Path

import numpy as np
from amaranth.back.rtlil import convert
from numpy.typing import NDArray

from pulsear.golden.errors import CheckError
from pulsear.hdl.core import Core
from pulsear.hdl.power_up import Junk
from pulsear.sim.compiled import compile_library
from pulsear.sim.probe import Probe

PATIENCE = 1 << 18  # clocks with no transfer anywhere, after which a core has finished or hung


class Counters(ctypes.Structure):
    """The head of the C++ simulation.

    With a `period`, input is offered that many clocks apart, starting at `due`, and `late` counts
    the words not taken before the next was due. `watch_clock` is set when stage `watch_stage` has
    moved `watch_left` more values.
    """

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            *("clock", "period", "due", "late"),
            *("watch_stage", "watch_left", "watch_clock", "waves_from", "waves_to"),
        )
    )


class Simulator:
    """A compiled core. Each `start` is a fresh power-up, with junk in RAM."""

    def __init__(self, core: Core, waves: bool = False) -> None:
        probe = Probe(core)
        self.stages = list(core.taps)
        values = " ".join(
            f"X({n},{tap},{shape.signed * (64 - shape.width)})"
            for n, (tap, shape) in enumerate(probe.values)
        )
        self.library = lib = compile_library(
            convert(probe, platform=Junk(), emit_src=False),
            resources.files(__package__).joinpath("simulator.cc").read_text(),
            [f"VALUES(X)={values}", f"TAPS={len(core.taps)}", *["WAVES"] * waves],
            debug=waves,
        )
        lib.create.restype = ctypes.POINTER(Counters)
        lib.one_pass.restype = ctypes.c_bool
        for function in lib.load, lib.send:
            function.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64, ctypes.c_int64]
        if not waves and not lib.one_pass():
            raise CheckError("the core has a combinational loop between whole signals")

    def start(self, image: bytes) -> "Run":
        return Run(self, image)


class Run:
    def __init__(self, simulator: Simulator, image: bytes) -> None:
        self._library, self.stages = simulator.library, simulator.stages
        self._handle = self._library.create()
        weakref.finalize(self, self._library.destroy, self._handle)
        self.counters = self._handle.contents
        self.counters.watch_stage = -1
        words = np.frombuffer(image, np.uint8).astype(np.int32)
        if self._library.load(self._handle, words.ctypes.data, len(words), PATIENCE) < len(words):
            raise CheckError("the gateware stopped taking its weights")
        self.counters.due = self.counters.clock

    def send(self, block: NDArray[np.integer]) -> dict[str, NDArray[np.int64]]:
        """Feed words, and return what moved meanwhile. A hung core shows as missing values."""
        words = np.ascontiguousarray(block, np.int32)
        if words.size:
            self._library.send(self._handle, words.ctypes.data, words.size, PATIENCE)
        return self._take()

    def finish(self) -> dict[str, NDArray[np.int64]]:
        """Run until the core falls idle."""
        self._library.send(self._handle, None, 0, PATIENCE)
        return self._take()

    def save_waves(self, path: Path) -> None:
        self._library.save_waves.restype = ctypes.c_bool
        if not self._library.save_waves(self._handle, os.fsencode(path)):
            raise OSError(f"{path}: could not be written")

    def _take(self) -> dict[str, NDArray[np.int64]]:
        taken = {}
        for n, name in enumerate(self.stages):
            values = ctypes.POINTER(ctypes.c_int64)()
            count = self._library.take(self._handle, n, ctypes.byref(values))
            taken[name] = np.empty(count, np.int64)
            ctypes.memmove(taken[name].ctypes.data, values, 8 * count)
        return taken
