"""The experiment of Iwasa et al., on the fixed-point model."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import delayed

from pulsear.golden.approach.model import Model
from pulsear.golden.approach.presets import PAPER
from pulsear.golden.params import require
from pulsear.host import jobs, kinds, plots
from pulsear.host.approach import iwasa, iwasa_figures, store, table3
from pulsear.host.figure_folder import figure_files
from pulsear.host.files import PathLike, check_output
from pulsear.host.settings import Settings, gather

log = logging.getLogger(__name__)

PAPER_RATE = 48_000
PAPER_MEAN = 85.8
PAPER_DIAGONAL = (70.6, 88.3, 82.8, 86.3, 94.3, 92.4)
SHIPPED_TAKES = 4  # clips of each source; the paper's one makes a model that knows only that clip


def _claim(claim: str, paper: float | None, values: Sequence[float]) -> dict[str, Any]:
    seeds = [round(float(value), 2) for value in values]
    return {"claim": claim, "paper": paper, "measured": round(np.mean(seeds), 2), "seeds": seeds}


def _claims(kind: str, trials: Sequence[table3.Trial]) -> list[dict[str, Any]]:
    scores = {
        "training clips, with supervised fine-tuning": [trial.tuned for trial in trials],
        "training clips, competitive learning alone": [trial.competitive for trial in trials],
        "unseen clips, with supervised fine-tuning": [t.unseen for t in trials if t.unseen],
    }
    claims = []
    for name, found in scores.items():
        if found:
            paper = PAPER_MEAN if kind == "synthetic" and name.startswith("training") else None
            claim = _claim(f"recognition %, {kind} {name}", paper, [s.recognition for s in found])
            claim["classes"] = [" ".join(each) for each in trials[0].model.classes]
            claim["matrix"] = np.mean([s.matrix for s in found], axis=0).round(2).tolist()
            claims.append(claim)
    return claims


def reproduce_iwasa(
    seeds: int = 5,
    recordings: PathLike | None = None,
    settings: Settings = (),
    config: PathLike | None = None,
    out: PathLike | None = None,
) -> list[dict[str, Any]]:
    """Table 3 at 48 kHz, as `claim`, `paper` and `measured`: means over the seeds 0, 1, and so on.

    `recordings` is a folder with a sound file, or a folder of them, for each standing source.
    Figures 5 to 7 are saved in the folder `out`.
    """
    require(seeds >= 1, "at least one seed is needed")
    params = PAPER.changed({"sample_rate": PAPER_RATE} | gather(settings, config))
    require(not params.network.layers, "the paper's network has no layers")
    params.design()
    work = [delayed(table3.synthetic)(params, seed) for seed in range(seeds)]
    if recordings is not None:
        sources = table3.sources_in(Path(recordings))
        work += [delayed(table3.recorded)(params, seed, sources) for seed in range(seeds)]
    files = figure_files(out, 5, 6, 7)
    log.info("Training %d networks", len(work))
    trials = jobs.run(work, "Training")
    made, real = trials[:seeds], trials[seeds:]
    if files:
        drawn = iwasa_figures.draw(iwasa_figures.runs(made[0].model))
        for figure, file in zip(drawn, files, strict=True):
            plots.save(figure, file)

    claims = _claims("synthetic", made) + _claims("real", real)
    tuned = [trial.tuned for trial in made]
    claims.append(_claim("firings that are single, %", None, [s.single for s in tuned]))
    claims.append(_claim("50 ms windows with a firing, %", None, [s.covered for s in tuned]))
    for n, kind in enumerate(iwasa.classes(list(iwasa.SOURCES))):
        rates = [score.matrix[n, n] for score in tuned]
        claims.append(_claim(f"recognition %, {' '.join(kind)}", PAPER_DIAGONAL[n], rates))
    return claims


def train_paper(
    out: PathLike, seed: int = 0, settings: Settings = (), config: PathLike | None = None
) -> None:
    """Train on the synthetic sounds at the microphone's rate. Seed 0 is the shipped `paper`."""
    check_output(out, kinds.model(Model.core), [config])
    params = PAPER.changed(gather(settings, config))
    require(not params.network.layers, "the paper's network has no layers")
    store.save(table3.synthetic(params, seed, SHIPPED_TAKES).model, out)
