"""The summary as one HTML file that needs no script and fetches nothing."""

import base64
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import soundfile
import soxr

from pulsear.golden.soundscape import bands
from pulsear.host import audio
from pulsear.host.files import PathLike, save
from pulsear.host.soundscape.summary import Second, Summary, groups

# These bound the file's size, to about 3 MB.
MOST_EVENTS = 30
MOST_DAYS = 92
EXCERPT_S, LEAD_S = 6, 2
EXCERPT_RATE = 24_000


def _excerpt(second: Second) -> str | None:
    """MP3, which every browser plays, turned up so that a quiet place can be heard."""
    if not second.source.audio:
        return None
    wave, rate = audio.excerpt(second.source.name, max(0, second.time_s - LEAD_S), EXCERPT_S)
    wave = soxr.resample(wave - wave.mean(), rate, EXCERPT_RATE)
    file = io.BytesIO()
    soundfile.write(
        file,
        wave * (0.7 / max(np.abs(wave).max(), 1e-6)),
        EXCERPT_RATE,
        format="MP3",
        bitrate_mode="CONSTANT",
        compression_level=0.7,
    )
    return base64.b64encode(file.getvalue()).decode()


def _days(hours: Sequence[Mapping[str, Any]]) -> dict[str, dict[int, Mapping[str, Any]]]:
    days: dict[str, dict[int, Mapping[str, Any]]] = defaultdict(dict)
    for hour in hours:
        days[hour["clock"][:10]][int(hour["clock"][11:13])] = hour
    return days


def write(path: PathLike, summary: Summary, document: Mapping[str, Any]) -> None:
    """`document` is the summary as the API returns it."""
    model = summary.model

    def cards(rows: list[tuple[dict[str, Any], Second]]) -> list[dict[str, Any]]:
        return [
            row | {"groups": groups(model, at.squared), "mp3": _excerpt(at)} for row, at in rows
        ]

    typical, events = cards(summary.typical()), cards(summary.ranked()[:MOST_EVENTS])
    unusual = cards(summary.runners_up())
    kinds = {unit: row["rank"] for row in typical for unit in row["units"]}
    shown = typical + events + unusual
    heard = [level for row in shown for level in row["spectrum"] if level is not None]
    top = int(-(-max(heard, default=0) // 10) * 10)
    days = _days(document["hours"])
    text = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    template = jinja2.Template(text, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    page = template.render(
        document,
        typical=typical,
        events=events,
        unusual=unusual,
        places=model.grid.places().round(2).tolist(),
        grid=model.grid,
        kinds=kinds,
        hits=summary.hits.tolist(),
        nominal=bands.NOMINAL,
        top=top,
        bottom=int(np.clip(min(heard, default=0) // 10 * 10, top - 90, top - 20)),
        days=list(days.items())[-MOST_DAYS:],
        day_count=len(days),
    )
    save(Path(path), page.encode(errors="replace"))
