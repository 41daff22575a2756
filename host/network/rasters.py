"""Rasters: arrays of steps by neurons, as files and as a picture."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.errors import InputError
from pulsear.host.files import PathLike, archived, atomic

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MARK = np.lib.format.MAGIC_PREFIX
SAVED = archived("the rasters of a run", "input", "output")
MOST_PANELS = 8
MOST_PIXELS = 300, 1000  # of a panel, down and across


def is_raster(path: PathLike) -> bool:
    """By its content. Whatever is not a raster is left to the reader of sound, errors too."""
    if not Path(path).is_file():
        return Path(path).suffix.lower() == ".npy"
    with Path(path).open("rb") as file:
        return file.read(len(MARK)) == MARK or Path(path).suffix.lower() == ".npy"


def read(path: PathLike) -> NDArray:
    try:
        # Mapped, so that a header which claims more than the file holds takes no memory.
        return np.array(np.lib.format.open_memmap(path, "r"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except Exception:  # NumPy parses the header as Python, so it can fail in many ways
        raise InputError(f"{path}: not an NPY array of numbers, or a damaged one") from None


def save(rasters: Mapping[str, NDArray], path: PathLike) -> None:
    """An NPZ with `input`, `output`, and `layers/NAME` for each layer."""
    (_, first), *layers = rasters.items()
    arrays: dict[str, Any] = {f"layers/{name}": values for name, values in layers}
    with atomic(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, input=first, output=layers[-1][1], **arrays)


def _shrunk(values: NDArray) -> NDArray:
    """The largest of each pixel's values, so that no single pulse is lost."""
    for axis, most in enumerate(MOST_PIXELS):
        starts = np.arange(0, values.shape[axis], -(-values.shape[axis] // most))
        values = np.maximum.reduceat(values, starts, axis)
    return values


def figure(rasters: Mapping[str, NDArray], labels: tuple[str, ...], title: object) -> "Figure":
    """A panel for each layer. Of very many, the first ones and the last."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    from pulsear.host.plots import plain

    *earlier, last = rasters
    names = [*earlier[: MOST_PANELS - 1], last]
    drawn = Figure((11, 0.7 + 1.8 * len(names)), layout="constrained")
    for name, axes in zip(names, drawn.subplots(len(names), sharex=True), strict=True):
        values = rasters[name]
        steps, neurons = values.shape
        top, signed = float(abs(values.astype(float)).max()) or 1, values.min() < 0
        image = axes.imshow(
            _shrunk(values.T),
            cmap="RdBu_r" if signed else "Greys",
            vmin=-top if signed else 0,
            vmax=top,
            aspect="auto",
            origin="lower",
            interpolation="nearest",
            extent=(0, steps, -0.5, neurons - 0.5),
        )
        counts = values.dtype.kind == "i" and not signed
        ticks = MaxNLocator(4, integer=counts)
        drawn.colorbar(image, pad=0.01, label="pulses" if counts else "value", ticks=ticks)
        axes.set_ylabel(plain(name))
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    if len(labels) <= 12:
        axes.set_yticks(range(len(labels)), map(plain, labels), fontsize=8)
    axes.set_xlabel("step")
    drawn.suptitle(plain(title))
    return drawn
