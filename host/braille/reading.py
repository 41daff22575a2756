"""Reading a page of any size: find the scale and slope of its braille, then look closely."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pulsear.golden.braille import finding, sides
from pulsear.golden.braille.cells import Cells, rotation
from pulsear.golden.braille.network import MULTIPLE, PITCH, Weights

SMALLEST_PITCH = 4.5  # pixels
MOST_PIXELS = 1_500_000  # of a view in the search, which an A3 sheet of braille just fills
SCALE_STEP = 1.6  # the network copes with a third either way
BORDER = 2 * MULTIPLE


class Reading(NamedTuple):
    cells: Cells  # in reading order
    text: list[str]
    double_sided: bool = False  # if so there are no cells, as they would be wrong


class View(NamedTuple):
    cells: Cells  # in the view's pixels
    sureness: NDArray
    places: NDArray  # of the cells in the picture
    pitch: float  # in the picture
    angle: float
    grey: NDArray  # the view itself

    @property
    def evidence(self) -> float:
        """Sure cells count for it and doubtful ones against."""
        return float((self.sureness**4 - 0.2).sum())


def _look(
    weights: Weights, picture: Image.Image, pitch: float, angle: float, careful: bool
) -> View:
    """The cells of a view in which that pitch becomes the network's, and that slope level."""
    size = np.array(picture.size)
    scaled = np.maximum(1, np.rint(size * PITCH / pitch)).astype(int)
    small, turn = picture.resize(tuple(scaled), Image.Resampling.BICUBIC), rotation(angle)
    frame = np.ceil((scaled @ np.abs(turn) + 2 * BORDER) / MULTIPLE).astype(int) * MULTIPLE
    corner = np.rint(scaled / 2 - frame / 2 @ turn)
    matrix, paper = np.vstack([turn, corner]).T.ravel(), int(np.median(np.asarray(small)))
    grey = small.transform(
        tuple(frame), Image.Transform.AFFINE, tuple(matrix), Image.Resampling.BICUBIC, 1, paper
    )
    found = finding.outputs(weights, np.asarray(grey), careful)
    cells, sureness = finding.peaks(found)
    cells = finding.aligned(cells, sureness, found) if careful else cells
    places = (cells.centres @ turn + corner) * size / scaled
    pitch, angle = pitch * cells.pitch / PITCH, angle + finding.skew(cells)
    return View(cells, sureness, places, pitch, angle, np.asarray(grey))


def read(weights: Weights, picture: Image.Image) -> Reading:
    """The cells of a grey picture. A few doubtful marks are not braille, and give none."""
    finest = max(SMALLEST_PITCH, PITCH * np.sqrt(np.prod(picture.size) / MOST_PIXELS))
    coarsest = max(finest, min(picture.size) / 5)
    pitches = finest * SCALE_STEP ** np.arange(np.log(coarsest / finest) // np.log(SCALE_STEP) + 1)

    def closer(view: View, careful: bool) -> View:
        if view.evidence <= 0:
            return view
        return _look(weights, picture, max(view.pitch, finest / 1.4), view.angle, careful)

    # At the wrong scale single dots can pass for cells, so the runner-up has a second look too.
    evidence = attrgetter("evidence")
    views = sorted((_look(weights, picture, pitch, 0, False) for pitch in pitches), key=evidence)
    view = closer(max((closer(view, False) for view in views[-2:]), key=evidence), True)
    nothing = Cells(np.empty((0, 2)), np.empty(0, np.int64), 0.0)
    if view.evidence >= 1 and sides.double_sided(view.grey, view.cells):
        return Reading(nothing, [], double_sided=True)
    if view.evidence < 1 or np.median(view.sureness) < finding.SURE:
        return Reading(nothing, [])
    order = np.concatenate(finding.lines(view.cells))
    cells = Cells(view.places[order], view.cells.dots[order], view.pitch)
    return Reading(cells, finding.text(view.cells))
