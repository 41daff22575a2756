"""Scores over a grid of parameters and seeds."""

import hashlib
import itertools
import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock
from joblib import Parallel, delayed

from pulsear.api.evaluation import evaluate
from pulsear.api.models import load_model
from pulsear.api.training import train
from pulsear.golden.approach.model import Model
from pulsear.golden.approach.params import Params
from pulsear.golden.params import require
from pulsear.host import kinds, plots
from pulsear.host.approach import grid as results
from pulsear.host.approach import labels as label_files
from pulsear.host.approach import table3
from pulsear.host.approach.scoring import SCORES
from pulsear.host.files import PathLike, check_output
from pulsear.host.settings import Settings, gather

log = logging.getLogger(__name__)

MOST_RUNS = 10_000
RECOGNITION = ("tuned", "competitive", "unseen")


def _percent(report: Mapping[str, Any] | None) -> list[float | None]:
    shares = (report[name]["share"] if report else None for name in SCORES)
    return [None if share is None else 100 * share for share in shares]


def _run(
    model: Model,
    changes: dict[str, Any],
    seed: int,
    labels: PathLike | None,
    retrain: bool,
    channel: int | None,
) -> list[float | None]:
    params = model.params.changed(changes)
    if labels is None:
        trial = table3.synthetic(params, seed)
        return [getattr(trial, name).recognition for name in RECOGNITION]
    if retrain:
        every = {name: value for name, value, *_ in params.listing()}
        return _percent(train(labels, settings=every, seed=seed, channel=channel).validation)
    return _percent(evaluate(labels, model.changed(changes), channel=channel))


def _needs_training(params: Params, grid: Mapping[str, Any]) -> bool:
    return any("retraining" in needs for name, _, _, needs in params.listing() if name in grid)


def _add(out: Path, row: dict[str, Any], keys: Sequence[str]) -> None:
    """Add a row to what the CSV holds now: another sweep may have added to it meanwhile."""
    target = out.resolve()
    with FileLock(target.with_name(f".{target.name}.lock")):
        rows = results.read(out, list(row))
        others = [old for old in rows if any(old[key] != row[key] for key in keys)]
        results.write(out, list(row), [*others, row])


def sweep(
    grid: Settings,
    out: PathLike,
    labels: PathLike | None = None,
    model: Model | PathLike | None = None,
    settings: Settings = (),
    config: PathLike | None = None,
    seeds: int = 1,
    plot: PathLike | None = None,
    *,
    channel: int | None = None,
) -> list[dict[str, Any]]:
    """Score every combination of `grid`, a list of values for each parameter, into the CSV `out`.

    With `labels`, the model (street unless named) is evaluated on them; if a parameter needs
    retraining or there are several seeds, each run trains on them and scores its validation clips.
    With none, each run is the paper's experiment. Runs that `out` already holds are not repeated,
    and several sweeps may share it. `channel` chooses one channel of every sound, counting from 1.
    """
    axes: dict[str, Sequence[Any]] = json.loads(json.dumps(gather(grid), default=str))
    for name, values in axes.items():
        require(isinstance(values, list) and values, f"{name} needs a list, such as [1, 2]")
    base = load_model(model or ("street" if labels else "paper"))
    require(labels or not base.params.network.layers, "a model with layers needs labels to score")
    fixed = gather(settings, config)
    runs = list(itertools.islice(itertools.product(*axes.values(), range(seeds)), MOST_RUNS + 1))
    require(0 < len(runs) <= MOST_RUNS, f"a sweep has 1 to {MOST_RUNS:,} runs")
    changes = [fixed | dict(zip(axes, run, strict=False)) for run in runs]
    for each in changes[::seeds]:
        base.params.changed(each).design()
    require(labels or channel is None, "a channel is one of labelled sounds: give labels")
    check_output(out, kinds.SWEEP, [labels, model, config])
    if plot is not None:
        plots.check(plot, [labels, model, config])
        require(Path(plot).absolute() != Path(out).absolute(), f"{plot}: is the CSV as well")

    retrain = seeds > 1 or _needs_training(base.params, changes[0])
    # Rows count as done only if everything but the grid is as it was.
    clips = label_files.read(labels) if labels else []
    sounds = [(clip.path.name, clip.path.stat().st_size, *clip[3:], clip.source) for clip in clips]
    basis = repr(
        (base.params, base.image(), sorted(fixed.items()), retrain and clips != [], sounds)
    )
    basis += f" channel {channel}" if channel else ""
    setup = int(hashlib.sha256(basis.encode()).hexdigest()[:7], 16)
    keys, scores = ["setup", *axes, "seed"], SCORES if labels else RECOGNITION
    columns = [*keys, *scores]
    rows = results.read(Path(out), columns)

    def find(run: Sequence[Any]) -> dict[str, Any] | None:
        return index.get(json.dumps([setup, *run]))

    index = {json.dumps([row[key] for key in keys]): row for row in rows}
    todo = [(run, each) for run, each in zip(runs, changes, strict=True) if not find(run)]
    place = Path(labels).absolute() if labels else None  # a worker has a working folder of its own
    jobs = (delayed(_run)(base, each, run[-1], place, retrain, channel) for run, each in todo)
    for n, found in enumerate(Parallel(-1, return_as="generator")(jobs)):
        key = [setup, *todo[n][0]]
        values = [None if score is None else round(score, 2) for score in found]
        index[json.dumps(key)] = row = dict(zip(columns, key + values, strict=True))
        _add(Path(out), row, keys)
        log.info("Run %d of %d done", len(runs) - len(todo) + n + 1, len(runs))
    wanted = [{name: done[name] for name in columns[1:]} for run in runs if (done := find(run))]
    if plot is not None:
        plots.save(results.draw(wanted, axes, scores), plot)
    return wanted
