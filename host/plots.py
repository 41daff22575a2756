"""Saving figures."""

import warnings
from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from pulsear.golden.params import require
from pulsear.host import kinds
from pulsear.host.files import PathLike, atomic, check_output

SUFFIXES = ".png", ".svg", ".pdf"  # Matplotlib lists others, but some need programs such as LaTeX


def check(path: PathLike, inputs: Iterable[object] = ()) -> None:
    """Refuse a plot's path before the work that fills it."""
    check_output(path, kinds.PLOT, inputs)
    require(Path(path).suffix.lower() in SUFFIXES, f"{path}: a plot is .png, .svg or .pdf")


def plain(text: object) -> str:
    """Text that Matplotlib can draw, and will not read as mathematics."""
    drawable = (
        letter if letter.isprintable() else "\N{REPLACEMENT CHARACTER}" for letter in str(text)
    )
    return "".join(drawable).replace("$", r"\$")


def save(figure: Figure, path: PathLike) -> None:
    with atomic(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a box is drawn, which says as much
        figure.savefig(scratch, dpi=110)
