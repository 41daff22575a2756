"""The street model beside two others, all fitted on train.csv and scored on test.csv.

    python benchmarks/street_rivals.py DATA

The rivals are a rule on the level and the `paper` preset.
"""

import argparse
import json
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import signal
from street import brief

from pulsear import api
from pulsear.golden.approach.events import Events, decisions
from pulsear.golden.approach.model import Model
from pulsear.golden.approach.neurons import ABOVE, FIRED
from pulsear.host import audio
from pulsear.host.approach import labels, scoring, trial
from pulsear.host.approach.alerts import Tracker
from pulsear.host.approach.labels import Clip
from pulsear.host.approach.outcome import Outcome
from pulsear.host.approach.training import material

# The preset's own numbers of passes suit a few seconds of sound; here it has ten minutes.
PASSES = {"learning.epochs": 5, "learning.tuning": 3}
Votes = Callable[[material.Power], NDArray]  # the class of each step


def level_rule(model: Model, rise: float) -> Votes:
    """A vehicle approaches while the smoothed level is `rise` dB above that of 0.8 s before."""
    warning = model.classes.index(("vehicle", "approaching")) + 1

    def votes(power: material.Power) -> NDArray:
        db = 10 * np.log10(power.sum(1) + 1e-14)
        db = signal.lfilter([0.15], [1, -0.85], db - db[:13].max())
        return (
            warning
            * (db - db[np.maximum(np.arange(len(db)) - 20, 0)] > rise)
            * (np.arange(len(db)) > 15)
        )

    return votes


def score(model: Model, votes: Votes, heard: Sequence[tuple[Clip, material.Power]]) -> dict:
    """Votes go through the model's own hysteresis."""
    outcomes, classes = [], model.weights["labels"]
    columns = np.pad(
        classes.reshape(model.params.groups, -1), ((0, 0), (1, 0))
    ).ravel()  # gates too
    design = model.design.events.model_copy(update={"tick": 1})
    for clip, power in heard:
        firing = ((votes(power)[:, None] == columns) & (columns > 0)) * np.uint8(ABOVE | FIRED)
        tracker = Tracker(model)
        events = tracker.feed(decisions(Events(design, classes)(firing)))
        seconds = len(power) / model.params.step_rate
        outcomes.append(Outcome.of(clip, seconds, events + tracker.open()))
    return scoring.scores(outcomes)


def main(data: Path) -> None:
    def show(name: str, scores: dict) -> None:
        print(json.dumps({name: brief(scores)}), flush=True)

    model, more = api.load_model("street"), [data / "speech_music/train.csv"]
    train, test = (
        labels.read(data / "street/train.csv", more),
        labels.read(data / "street/test.csv"),
    )
    show("street", scoring.scores(trial.outcomes([model], test)[0]))

    ear = material.BandMeter(model.params, model.design)
    heard, heard_test = (
        [(c, ear.hear(audio.stream(c.path, model.sample_rate))) for c in clips]
        for clips in (train, test)
    )
    passes = [(clip, power) for clip, power in heard if clip.closest_s is not None]
    rise = max(
        rise
        for rise in np.arange(0, 12, 0.25)
        if score(model, level_rule(model, rise), passes)["warned"]["share"] >= 0.92
    )
    show(f"level rule, {rise} dB", score(model, level_rule(model, rise), heard_test))

    paper = api.train(
        data / "street/train.csv", preset="paper", settings=PASSES, other=more, validation=0
    ).model
    show("paper", scoring.scores(trial.outcomes([paper], test)[0]))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(**vars(parser.parse_args()))
