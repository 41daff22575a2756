"""Saving figures."""

from pathlib import Path

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from pulsear.golden.params import require
from pulsear.host.files import PathLike, atomic, check_writable


def check(path: PathLike) -> None:
    """Refuse a plot's path before the work that fills it."""
    check_writable(path)
    known = FigureCanvasBase.get_supported_filetypes()
    require(Path(path).suffix[1:].lower() in known, f"{path}: a plot is .png, .svg or .pdf")


def plain(text: object) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")


def save(figure: Figure, path: PathLike) -> None:
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=110)
