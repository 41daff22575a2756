"""Comparing sound with a map."""

import logging
from collections.abc import Callable
from typing import Any

from pulsear.api.soundscape.maps import calibrated, load_map
from pulsear.golden.params import require
from pulsear.golden.soundscape import bands, som
from pulsear.golden.soundscape.model import Model
from pulsear.host import kinds
from pulsear.host.batch import Files, OnError, paths
from pulsear.host.files import PathLike, check_output
from pulsear.host.soundscape.matching import match
from pulsear.host.soundscape.summary import Summary
from pulsear.host.soundscape.timeline import Reading, Timeline

log = logging.getLogger(__name__)

Rows = list[dict[str, Any]]


def analyse(
    files: Files,
    model: Model | PathLike,
    *,
    report: PathLike | None = None,
    threshold: float | None = None,
    calibration: float | None = None,
    weighting: str | None = None,
    dates: str | None = None,
    channel: int | None = None,
    timezone: str | None = None,
    on_seconds: Callable[[Rows], object] | None = None,
    on_error: OnError = None,
) -> dict[str, Any]:
    """The acoustic summary: `typical` sounds, the 1,000 rarest `events`, `hours` and `notes`.

    If there are fewer than five events, `unusual` ranks the next most unusual moments after them.
    `report` names an HTML file to write. `on_seconds` is given the rows of `seconds`, up to an hour
    at a time. A second is rare beyond the distance `threshold`. That and the calibration are the
    map's unless given. The other options are those of `train`.
    """
    files = paths(files)
    if report is not None:
        check_output(report, kinds.REPORT, [*files, model])
    model = load_map(model, calibrated(calibration))
    if threshold is not None:
        require(threshold >= 0, "the threshold is a distance, such as 2.5")
        model = model.rare_above(som.squared_of(threshold))
    reading = Reading(model.params.calibration, weighting, dates, channel, timezone)
    summary = Summary(model)
    with Timeline(files, reading, on_error) as timeline:
        timeline.require_bands(model.bands)
        for block in timeline.blocks(model.params.features, model.bands):
            found = match(model, block)
            summary.add(found)
            if on_seconds:
                on_seconds(found.rows())
    if 2 * summary.rare > summary.seconds:
        log.warning("Most of this is rare: is the map from this place, meter and calibration?")
    events = [row for row, _ in summary.ranked()]  # this ends the last one, so it is counted
    document = {
        "files": len(timeline.files),
        "seconds": summary.seconds,
        "rare": summary.rare,
        "threshold": round(float(som.distance(model.thresholds.rare)), 2),
        "bands": bands.named(model.bands),
        "calibration": reading.calibration if any(f.source.audio for f in timeline.files) else None,
        "typical": [row for row, _ in summary.typical()],
        "events": events,
        "event_count": summary.event_count,
        "unusual": [row for row, _ in summary.runners_up()],
        "hours": summary.by_hour(),
        "notes": timeline.notes,
    }
    if report is not None:
        from pulsear.host.soundscape.report import write

        write(report, summary, document)
    return document


def seconds(files: Files, model: Model | PathLike, **options: Any) -> Rows:
    """Each second's `file`, `time_s`, `clock`, `unit`, `distance`, `rare` and `laeq`."""
    rows: Rows = []
    analyse(files, model, on_seconds=rows.extend, **options)
    return rows
