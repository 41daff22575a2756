"""The experiments of Oldoni et al., on the fixed-point model."""

import logging
from typing import Any

import numpy as np

from pulsear.api.soundscape.maps import sampled
from pulsear.golden.params import require
from pulsear.golden.soundscape import bands
from pulsear.golden.soundscape.model import Model, Params
from pulsear.host import plots
from pulsear.host.figure_folder import figure_files
from pulsear.host.files import PathLike
from pulsear.host.settings import Settings, gather
from pulsear.host.soundscape import figures, oldoni
from pulsear.host.soundscape.timeline import Reading, Timeline

log = logging.getLogger(__name__)

# Table 1: each map's mean distance on the street and in the park.
TABLE_1 = {"park": (5.76, 1.19), "adapted": (2.60, 1.53), "traffic": (1.94, 1.87)}
MAP_NAMES = {"park": "P", "adapted": "P after dynamic learning in T", "traffic": "T"}
PLACE_NAMES = "new place (T)", "old place (P)"
LAYOUTS = 25  # tried for each number of regions


def _claim(claim: str, paper: float | None, measured: Any) -> dict[str, Any]:
    return {
        "claim": claim,
        "paper": paper and round(paper, 2),
        "measured": round(float(measured), 3),
    }


def _recorded(
    park: PathLike, traffic: PathLike, params: Params
) -> tuple[oldoni.Place, oldoni.Place, range]:
    reading = Reading(params.calibration)
    with Timeline(park, reading) as first, Timeline(traffic, reading) as second:
        span = first.bands = second.bands = bands.shared([first.bands, second.bands])
        return (
            oldoni.split(sampled(first, params), str(park)),
            oldoni.split(sampled(second, params), str(traffic)),
            span,
        )


def _ratios(before: Model, after: Model, *places: oldoni.Place) -> list[dict[str, Any]]:
    """The anchors are ours and decide how much is forgotten, so each row says if they were on."""
    anchors = "with" if after.design.som.anchors else "without"
    return [
        _claim(
            f"distance on the {name}, after dynamic learning over before, {anchors} anchors",
            TABLE_1["adapted"][n] / TABLE_1["park"][n],
            oldoni.mean_distance(after, place) / max(oldoni.mean_distance(before, place), 1e-9),
        )
        for n, (name, place) in enumerate(zip(PLACE_NAMES, places, strict=True))
    ]


def _table_1(maps: oldoni.Maps, new: oldoni.Place, old: oldoni.Place) -> list[dict[str, Any]]:
    other_way = maps.park.changed({"learning.anchors": not maps.park.design.som.anchors})
    return [
        *_ratios(maps.park, maps.adapted, new, old),
        *_ratios(maps.park, oldoni.adapted(other_way, new), new, old),
        *(
            _claim(
                f"distance of {letter} from the map of {MAP_NAMES[name]}",
                distance,
                oldoni.mean_distance(getattr(maps, name), place),
            )
            for name, paper in TABLE_1.items()
            for letter, distance, place in zip("TP", paper, (new, old), strict=True)
        ),
    ]


def _segregation(params: Params, rng: np.random.Generator) -> list[dict[str, Any]]:
    design = params.design().legion
    trials = np.array(
        [
            [
                oldoni.segregation(design, oldoni.regions(design.grid, n, rng))
                for _ in range(LAYOUTS)
            ]
            for n in range(1, 5)
        ]
    )
    synchrony, alone, found = trials.mean(axis=1).T
    return [
        _claim(
            "LEGION: share of a region's burst with all its nodes active", None, synchrony.mean()
        ),
        _claim("LEGION, regions = 4: share of activity with one region alone", None, alone[-1]),
        *(
            _claim(f"LEGION, regions = {n + 1}: share of layouts grouped exactly", None, share)
            for n, share in enumerate(found)
        ),
    ]


def reproduce_oldoni(
    traffic: PathLike | None = None,
    park: PathLike | None = None,
    out: PathLike | None = None,
    seconds: int = 86_400,
    seed: int = 0,
    settings: Settings = (),
    config: PathLike | None = None,
) -> list[dict[str, Any]]:
    """Table 1 on unseen seconds, and LEGION's grouping, as `claim`, `paper` and `measured`.

    `traffic` and `park` are files or folders; without them, `seconds` of each are made up. Figures
    1 to 3 are saved in the folder `out`.
    """
    require((traffic is None) == (park is None), "give both places, or neither")
    require(600 <= seconds <= 86_400, "the made-up scenes last from 600 to 86,400 s")
    params, rng = Params().changed(gather(settings, config)), np.random.default_rng(seed)
    files = figure_files(out, 1, 2, 3)
    if traffic is None or park is None:
        (old, new), span = oldoni.synthetic(params, seconds, rng), range(bands.COUNT)
    else:
        old, new, span = _recorded(park, traffic, params)
    log.info("Training maps on %d s of P and %d s of T", len(old.seen), len(new.seen))
    maps = oldoni.maps(old, new, params, span, seed)
    if files:
        drawn = figures.context(maps, old, new), figures.adaptation(maps, old, new)
        for figure, file in zip([*drawn, figures.oscillation(maps.park, old)], files, strict=True):
            plots.save(figure, file)
    return _table_1(maps, new, old) + _segregation(params, rng)
