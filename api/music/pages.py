"""Reading braille music."""

import logging
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pulsear.golden.braille import music
from pulsear.golden.braille.cells import BLANK
from pulsear.golden.braille.melody import Melody
from pulsear.golden.braille.network import Weights
from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.host import kinds
from pulsear.host.batch import Files, OnError, each_file, paths
from pulsear.host.braille import pages, reading, store, texts
from pulsear.host.extras import require_extra
from pulsear.host.files import PathLike, check_output, save
from pulsear.host.music.scores import MIDI_SUFFIXES, check

log = logging.getLogger(__name__)

UPDATES = 8000


def _cell(x: float, y: float, dots: int) -> dict[str, Any]:
    return {"x": round(x, 5), "y": round(y, 5), "dots": dots}


def _from_picture(path: PathLike, weights: Weights) -> tuple[list[dict[str, Any]], list[str]]:
    picture = pages.picture(path)
    cells, text, double_sided = reading.read(weights, picture)
    require(not double_sided, f"{path}: is double-sided, and only single-sided pages can be read")
    places = (cells.centres / picture.size).clip(0, 1).tolist()
    return [_cell(x, y, d) for (x, y), d in zip(places, cells.dots.tolist(), strict=True)], text


def _cells_and_text(path: PathLike, weights: Weights) -> tuple[list[dict[str, Any]], list[str]]:
    """The cells of a text lie on the grid of its columns and lines."""
    if not texts.is_brf(Path(path)):
        with suppress(pages.NotAPictureError):
            return _from_picture(path, weights)
    text = texts.read(Path(path))
    width = max(map(len, text), default=0)
    cells = [
        _cell((column + 0.5) / width, (row + 0.5) / len(text), ord(sign) - ord(BLANK))
        for row, line in enumerate(text)
        for column, sign in enumerate(line)
        if sign != BLANK
    ]
    return cells, text


def _melody(path: PathLike, text: list[str]) -> Melody | None:
    """Nothing, with a message, unless most of the bars make sense."""
    try:
        melody = music.decode(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not text:
        log.warning("%s: no braille found", path)
    elif 2 * len(melody.doubts) >= len(melody.bars):
        log.warning("%s: its braille is not single-line music", path)
    else:
        for bar, reason in sorted(melody.doubts.items()):
            log.warning("%s: check bar %d: %s", path, bar, reason)
        return melody
    return None


def braille(
    files: Files,
    model: PathLike | None = None,
    out: PathLike | None = None,
    on_error: OnError = None,
) -> list[dict[str, Any]]:
    """For each file its `cells` (`x`, `y`, `dots`), their `text`, and the `notes` it spells.

    A file is a picture of a single-sided page, a BRF file, or Unicode braille. A note has `bar`,
    `midi` (None for a rest), `quarters` and `tied`. `doubts` lists each `bar` that may be wrong,
    with the `reason`. `out` names a MIDI or MusicXML file for the music of one file.
    """
    weights, files = store.load(model), paths(files)
    if out is not None:
        require(len(files) == 1, "a score takes the music of one page")
        check(out, (*MIDI_SUFFIXES, ".musicxml", ".xml"))
        kind = kinds.MIDI if Path(out).suffix.lower() in MIDI_SUFFIXES else kinds.MUSICXML
        check_output(out, kind, [*files, model])

    def read(path: PathLike) -> dict[str, Any]:
        cells, text = _cells_and_text(path, weights)
        melody = _melody(path, text)
        if out is not None:
            if melody is None:
                raise InputError(f"{out}: not written, as there is no music to put in it")
            from pulsear.host.braille.scores import write  # music21 takes a second to import

            with TemporaryDirectory() as folder:  # the name becomes the title, so it must be text
                write(
                    melody, score := Path(folder, Path(out).name.encode(errors="replace").decode())
                )
                save(Path(out), score.read_bytes())
        return {
            "file": str(path),
            "cells": cells,
            "text": text,
            "notes": [
                {"bar": number, "midi": e.midi, "quarters": float(e.quarters), "tied": e.tied}
                for number, bar in enumerate(melody.bars if melody else [], 1)
                for e in bar.events
            ],
            "doubts": [
                {"bar": number, "reason": reason}
                for number, reason in sorted(melody.doubts.items() if melody else ())
            ],
        }

    return list(each_file(read, files, on_error))


def train_braille(
    labels: PathLike, out: PathLike, updates: int = UPDATES, seed: int = 0
) -> float | None:
    """Fit the network to labelled photos. Returns the F1 on every fourth page, kept unseen."""
    check_output(out, kinds.model("braille"), [labels])
    require(updates >= 1 and seed >= 0, "updates is 1 or more, and a seed 0 or more")
    photos, held = pages.labelled(Path(labels))
    require_extra("train", "torch", "training")
    from pulsear.host.braille.training import fit

    store.save(weights := fit(photos, updates, seed), out)
    found = [(page.cells, reading.read(weights, page.picture).cells) for page in held]
    return pages.f1(found) if held else None
