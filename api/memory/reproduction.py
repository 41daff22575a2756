"""The experiments of Nakagawa."""

import logging
from typing import Any

import numpy as np
from joblib import delayed

from pulsear.golden.params import require
from pulsear.host import jobs, plots
from pulsear.host.figure_folder import figure_files
from pulsear.host.files import PathLike
from pulsear.host.memory import figures, nakagawa
from pulsear.host.memory.nakagawa import HEADLINE, LOADS, NEURONS

log = logging.getLogger(__name__)

PAPER = {nakagawa.OURS: 0.9999, nakagawa.RAMPED: 0.9999, nakagawa.ASSOCIATRON: 0.0134}
MOST_TRIALS = 100_000


def reproduce_nakagawa(
    trials: int = 30, plot: PathLike | None = None, seed: int = 0, out: PathLike | None = None
) -> list[dict[str, Any]]:
    """Capacities at N = 100 and Hd/N = 0.3, as `claim`, `paper` and `measured`; then the entropy.

    CL is autocorrelation learning and OL orthogonal. Figures 1 to 3 are one sheet, saved in the
    folder `out` and as the file `plot`.
    """
    require(
        1 <= trials <= MOST_TRIALS and seed >= 0, "trials is 1 to 100,000, and a seed 0 or more"
    )
    files: list[PathLike] = [*figure_files(out, "1-3")]
    if plot is not None:
        plots.check(plot)
        files.append(plot)
    log.info("Recalling: %d trials at each of %d loads", trials, len(LOADS))
    rng, *each = np.random.default_rng(seed).spawn(1 + len(LOADS))
    work = map(delayed(nakagawa.success_rates), LOADS, [trials] * len(LOADS), each)
    points = jobs.run(list(work), "Recalling")
    rates = {name: np.array([point[name] for point in points]) for name in points[0]}
    agreement = {name: rates.pop(name)[:, HEADLINE].mean() for name in nakagawa.LOOKUP}

    courses = [nakagawa.course(NEURONS, NEURONS, 30, rng).entropy for _ in range(trials)]
    changes = np.concatenate([np.diff(course) for course in courses])
    measured = agreement | {
        "entropy of the cue at L = 100, bits": np.mean([course[0] for course in courses]),
        "entropy after recall, bits": np.mean([course[-1] for course in courses]),
        "steps in a recall": len(changes) / trials,
        "share of steps that raise the entropy": np.mean(changes > 1e-9),
    }
    if files:
        shown = [
            nakagawa.course(200, 100, d, rng, ours) for ours in (True, False) for d in (20, 60)
        ]
        for file in files:
            plots.save(figures.draw(shown, rates, trials), file)
    claims: list[dict[str, Any]] = [
        {
            "claim": f"capacity, {name}",
            "paper": PAPER.get(name),
            "measured": round(float(nakagawa.capacity(rate)[HEADLINE]), 4),
        }
        for name, rate in rates.items()
    ]
    return claims + [
        {"claim": name, "paper": None, "measured": round(float(value), 4)}
        for name, value in measured.items()
    ]
