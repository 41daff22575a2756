"""The folder in which a reproduction saves a paper's figures."""

from pathlib import Path

from pulsear.host import plots
from pulsear.host.files import PathLike


def figure_files(folder: PathLike | None, *numbers: int | str) -> list[Path]:
    """A checked path for each figure, or none if there is no folder. Call it before the work."""
    if folder is None:
        return []
    Path(folder).mkdir(parents=True, exist_ok=True)
    files = [Path(folder, f"figure{number}.png") for number in numbers]
    for file in files:
        plots.check(file)
    return files
