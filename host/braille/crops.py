"""Training pictures: random views of labelled pages, with what the network should say of them."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from pulsear.golden.braille import network
from pulsear.golden.braille.cells import MIRRORED, UPSIDE_DOWN, Cells, bits, rotation
from pulsear.golden.braille.network import PITCH, STRIDE

VIEW = np.array([176, 112])  # width and height
SPREAD = 0.33 * PITCH  # of the target around a centre
_GRID = np.stack(np.meshgrid(*(np.arange(0, side, STRIDE) + 0.5 for side in VIEW)), -1)


class Page(NamedTuple):
    picture: Image.Image
    cells: Cells


def _worn(grey: NDArray[np.float32], rng: Generator) -> NDArray[np.float32]:
    """As another camera would have seen it."""
    if rng.random() < 0.3:
        grey = ndimage.gaussian_filter(grey, rng.uniform(0.2, 1.1, 2))
    elif rng.random() < 0.2:
        grey = 2 * grey - ndimage.uniform_filter(grey, 3)
    mean = grey.mean()
    grey = (mean + (grey - mean) * np.float32(np.exp(rng.normal(0, 0.35)))) * rng.uniform(0.6, 1.2)
    if rng.random() < 0.4:
        grey += rng.uniform(0, 2) * rng.standard_normal(grey.shape, np.float32)
    return np.clip(grey, 0, 255)


def crop(page: Page, rng: Generator) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """A view's relief, and its targets in the order of the network's outputs."""
    centres, dots, pitch = page.cells
    size = rng.uniform(-0.3, 0.3) if rng.random() < 0.4 else rng.normal(0, 0.08)
    flips = np.where(rng.random(2) < (0.5, 0.25), -1, 1)
    stretch = np.eye(2) + rng.normal(0, 0.04, (2, 2))
    outward = flips[:, None] * stretch @ rotation(rng.normal(0, 0.05))
    outward *= pitch / PITCH / np.exp(size)

    corner, margin = np.array(page.picture.size), np.abs(outward).T @ VIEW / 2
    middle = rng.random(2) * corner
    if len(centres) and rng.random() < 0.85:
        middle = rng.choice(centres) + rng.normal(0, 3 * pitch, 2)
    middle = np.clip(middle, 0.8 * margin, corner - 0.8 * margin)
    matrix = np.vstack([outward, middle - VIEW / 2 @ outward]).T.ravel()
    fill = page.picture.getpixel(tuple(middle.astype(int)))
    view = page.picture.transform(
        tuple(VIEW), Image.Transform.AFFINE, tuple(matrix), Image.Resampling.BILINEAR, 1, fill
    )

    targets = np.zeros((*_GRID.shape[:2], 10), np.float32)
    places = (centres - middle) @ np.linalg.inv(outward) + VIEW / 2
    seen = (np.abs(places - VIEW / 2) < VIEW / 2 + PITCH).all(1)
    if seen.any():
        raised = bits(dots[seen])
        for flip, order in zip(flips, (MIRRORED, UPSIDE_DOWN), strict=True):
            raised = raised[:, order] if flip < 0 else raised
        ways = (places[seen] - _GRID[:, :, None]).astype(np.float32)
        squares = ways[..., 0] ** 2 + ways[..., 1] ** 2
        nearest = squares.argmin(2)
        targets[..., network.CENTRE] = np.exp(-((squares.min(2) / (3 * SPREAD**2)) ** 2))
        targets[..., network.DOTS] = raised[nearest]
        targets[..., network.SHIFT] = (places[seen][nearest] - _GRID) / STRIDE
        targets[..., network.SIZE] = size
    return network.relief(_worn(np.asarray(view, np.float32), rng)), targets
