"""Pictures of braille, embossed or printed, under varied light, skew and blur."""

import string
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

from pulsear.golden.braille.cells import BLANK, PLACES, Cells, bits, rotation


def _blotches(shape: tuple[int, ...], size: float, rng: Generator) -> NDArray[np.float32]:
    """Smooth noise with features about `size` pixels wide."""
    coarse = rng.standard_normal([int(side / size) + 2 for side in shape], np.float32)
    return np.asarray(Image.fromarray(coarse).resize(list(shape[::-1]), Image.Resampling.BICUBIC))


def _domes(shape: tuple[int, ...], places: NDArray, radius: float, rng: Generator) -> NDArray:
    """A map of heights, up to about 1, with a dome at each place."""
    reach = np.arange(-int(radius) - 2, int(radius) + 3)
    x, y = np.broadcast_arrays(
        places[:, :1, None].astype(int) + reach, places[:, 1:, None].astype(int) + reach[:, None]
    )
    distance = np.hypot(x + 0.5 - places[:, :1, None], y + 0.5 - places[:, 1:, None])
    radii, tall = rng.uniform(0.9, 1.1, (2, len(places), 1, 1))
    heights = np.zeros(shape, np.float32)
    dome = tall * np.clip(1 - (distance / radii / radius) ** 2, 0, 1) ** rng.uniform(0.6, 1.6)
    np.maximum.at(heights, (y, x), dome.astype(np.float32))
    return heights


def _shading(heights: NDArray, radius: float, rng: Generator, printable: bool) -> NDArray:
    """The paper's brightness about 1: dots of ink, or a lit side and a shadow."""
    if rng.random() < 0.2 and printable:
        ink = rng.uniform(0.3, 0.95) if rng.random() < 0.85 else -rng.uniform(0.5, 3)
        return 1 - ink * np.minimum(4 * heights, 1)
    lamp = rng.normal(-np.pi / 2, 0.6) if rng.random() < 0.5 else rng.uniform(0, 2 * np.pi)
    down, across = np.gradient(heights)
    facing = -radius * (np.cos(lamp) * across + np.sin(lamp) * down)
    shade = np.minimum(facing, rng.uniform(0.3, 1) * facing) + rng.uniform(-0.8, 0.2) * heights
    if rng.random() < 0.4:
        away = -radius * rng.uniform(0.3, 0.9) * np.array([np.sin(lamp), np.cos(lamp)])
        shade -= np.maximum(ndimage.shift(heights, away, order=1) - heights, 0)
    return np.exp(np.exp(rng.uniform(np.log(0.1), np.log(0.6))) * shade)


def _photograph(paper: NDArray, pitch: float, rng: Generator) -> Image.Image:
    light = np.exp(rng.uniform(0, 0.25) * _blotches(paper.shape, 40 * pitch, rng))
    grain = 1 + rng.uniform(0, 0.012) * _blotches(paper.shape, pitch * rng.uniform(0.2, 1), rng)
    grey = ndimage.gaussian_filter(paper * grain * light, pitch * rng.uniform(0.02, 0.13))
    grey *= rng.uniform(110, 245) / np.percentile(grey, 98)
    grey += rng.uniform(0, 1.7) ** 2 * rng.standard_normal(grey.shape, np.float32)
    return Image.fromarray(np.clip(grey, 0, 255).astype(np.uint8))


def page(
    lines: Sequence[str], rng: Generator, pitch: float = 12.0, skew: float = 5.0, back: float = 0.0
) -> tuple[Image.Image, Cells]:
    """Lines of Unicode braille, turned by up to `skew` degrees, and where their cells fell.

    `back` is the share of the places between them that dots of the other side have dented.
    """
    found = [
        (column, row, ord(sign) - ord(BLANK))
        for row, line in enumerate(lines)
        for column, sign in enumerate(line)
        if sign not in (BLANK, " ")
    ]
    table = np.array(found)
    spacing = rng.uniform(2.25, 2.9), rng.uniform(3.7, 5.4)
    turn = rotation(np.radians(rng.uniform(-skew, skew))) * pitch
    centres = table[:, :2] * spacing @ turn
    centres += rng.uniform(4, 9, 2) * pitch - centres.min(0)
    width, height = (centres.max(0) + rng.uniform(4, 9, 2) * pitch).astype(int)

    places = (centres[:, None] + PLACES @ turn)[bits(table[:, 2]) == 1]
    places += rng.normal(0, rng.uniform(0, 0.05) * pitch, places.shape)
    radius = pitch * rng.uniform(0.22, 0.42)
    heights = _domes((height, width), places, radius, rng)
    if back:
        between = (centres[:, None] + (PLACES + 0.5) @ turn).reshape(-1, 2)
        dents = _domes((height, width), between[rng.random(len(between)) < back], radius, rng)
        heights -= rng.uniform(0.6, 1) * dents
    paper = _shading(heights, radius, rng, printable=not back)
    return _photograph(paper, pitch, rng), Cells(centres, table[:, 2], pitch)


def random_lines(rng: Generator, rows: int, columns: int) -> list[str]:
    """Every cell, with more of the sparse ones, whose place in the grid is hardest to see."""
    odds = rng.uniform(0.6, 1) ** bits(np.arange(64)).sum(1)
    odds[0] = odds.sum() * rng.uniform(0.05, 0.35)
    lines = []
    for row in range(rows):
        length = columns if row == 0 or rng.random() < 0.7 else rng.integers(columns)
        dots = rng.choice(64, length, p=odds / odds.sum())
        indent = rng.integers(columns) * (row > 0 and rng.random() < 0.15)
        lines.append((BLANK * indent + "".join(chr(ord(BLANK) + n) for n in dots))[:columns])
    return lines


def clutter(rng: Generator, side: int = 512) -> Image.Image:
    """A picture without braille: print, rules and outlines, or a rough surface."""
    sheet = Image.new("L", (side, side), 255)
    draw, kind = ImageDraw.Draw(sheet), rng.integers(4)
    if kind < 2:
        size = int(np.exp(rng.uniform(np.log(7), np.log(60))))
        letters = list(string.ascii_letters + string.digits + "eeaaoiin.,:;" + " " * 14)
        for y in range(0, side, int(size * rng.uniform(1.1, 2.2))):
            text = "".join(rng.choice(letters, 2 * side // size))
            draw.text((0, y), text, fill=60, font=ImageFont.load_default(size))
    if kind in (1, 2):
        for _ in range(rng.integers(3, 30)):
            box = np.sort(rng.integers(-50, side + 50, (2, 2)), 0).ravel().tolist()
            shape = (draw.line, draw.rectangle, draw.ellipse)[rng.integers(3)]
            shape(box, width=int(rng.integers(1, 5)), fill=int(rng.integers(255)))
    paper = np.asarray(sheet, np.float32) / 255
    if kind == 3:
        paper = np.exp(rng.uniform(0, 0.3) * _blotches(paper.shape, rng.uniform(1, 12), rng))
    return _photograph(paper, 10, rng)
