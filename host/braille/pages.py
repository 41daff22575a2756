"""Pictures of pages, their labelled cells, and how well those were found."""

import re
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from pulsear.golden.braille.cells import Cells
from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.host import tables
from pulsear.host.braille.crops import Page
from pulsear.host.files import PathLike

MOST_PIXELS = 120_000_000
BOX = 3  # the height of a labelled cell's box, in dot pitches
HELD_OUT = 4  # every fourth page is kept from training


class NotAPictureError(InputError):
    """The file could be read, so it may be something else."""


def picture(path: PathLike) -> Image.Image:
    """In grey, the way up that the camera noted, and on white if it is transparent."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as opened:
            require(np.prod(opened.size) <= MOST_PIXELS, f"{path}: more than 120 megapixels")
            image = ImageOps.exif_transpose(opened)
            if image.mode[0] in "IF":  # 16 bits or more, which `convert` would clip
                deep = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
                return Image.fromarray((deep * (255 / (deep.max() or 1))).astype(np.uint8))
            if image.has_transparency_data:
                white = Image.new("RGBA", image.size, "white")
                image = Image.alpha_composite(white, image.convert("RGBA"))
            return image.convert("L")
    except UnidentifiedImageError:
        raise NotAPictureError(
            f"{path}: not a picture; save it as JPEG, PNG, TIFF or WebP"
        ) from None
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def _cells(path: Path, size: tuple[int, int]) -> Cells:
    rows = []
    for number, line in enumerate(tables.text(path).splitlines(), 1):
        if values := [value for value in re.split(r"[;\s]+", line.replace(",", ".")) if value]:
            try:
                left, top, right, bottom, dots = map(float, values)
                require(
                    -1 < left < right < 2 and -1 < top < bottom < 2 and dots in range(1, 64), ""
                )
            except ValueError:
                raise InputError(
                    f"{path}, line {number}: expected left;top;right;bottom in 0..1, then 1 to 63"
                ) from None
            rows.append((left, top, right, bottom, dots))
    require(rows, f"{path}: lists no cells")
    table = np.array(rows)
    boxes = table[:, :4] * (size * 2)
    pitch = float(np.median(boxes[:, 3] - boxes[:, 1]) / BOX)
    return Cells((boxes[:, :2] + boxes[:, 2:]) / 2, table[:, 4].astype(int), pitch)


def labelled(table: Path) -> tuple[list[Page], list[Page]]:
    """The pages for training and those held out, from a table of `file` and `cells`."""
    pages = []
    for place, row in tables.rows(table, [("file", "cells")], {}):
        photo, cells = (tables.file_beside(table, row[name], place) for name in ("file", "cells"))
        grey = picture(photo)
        pages.append(Page(grey, _cells(cells, grey.size)))
    require(pages, f"{table}: lists no pages")
    held = pages[HELD_OUT - 1 :: HELD_OUT]
    return [page for n, page in enumerate(pages, 1) if n % HELD_OUT], held


def f1(pairs: Sequence[tuple[Cells, Cells]]) -> float:
    """Over true and found cells. A right one has the dots of a true one within a dot pitch."""
    right = 0
    for true, found in pairs:
        near = np.linalg.norm(true.centres[:, None] - found.centres, axis=2) < true.pitch
        right += int((near & (true.dots[:, None] == found.dots)).any(1).sum())
    return 2 * right / sum(len(true.dots) + len(found.dots) for true, found in pairs)
