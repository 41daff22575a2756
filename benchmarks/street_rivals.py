"""The street model beside three others, all fitted on train.csv and scored on test.csv.

    python benchmarks/street_rivals.py DATA [--updates N]

The rivals are a rule on the level, the `paper` preset, and a floating-point GRU on log-mel bands.
The GRU learns from the same scenes, losses and optimiser as the street model.
"""

import argparse
import json
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import signal
from street import brief
from torch import Tensor, nn

from pulsear import api
from pulsear.golden.approach.events import Events, decisions
from pulsear.golden.approach.model import Model
from pulsear.golden.approach.neurons import ABOVE, FIRED
from pulsear.host import audio
from pulsear.host.approach import labels, scoring, trial
from pulsear.host.approach.alerts import Tracker
from pulsear.host.approach.labels import Clip
from pulsear.host.approach.outcome import Outcome
from pulsear.host.approach.scenes.signals import Wave
from pulsear.host.approach.training import descent, layered, material
from pulsear.host.approach.training.batches import Batches
from pulsear.host.approach.training.mixer import Mixer

# The preset's own numbers of passes suit a few seconds of sound; here it has ten minutes.
PASSES = {"learning.epochs": 5, "learning.tuning": 3}
Votes = Callable[[material.Power], NDArray]  # the class of each step


def mel(hz: Wave) -> Wave:
    return 2595 * np.log10(1 + hz / 700)


class MelListener(material.Listener):
    """Triangular mel bands over the model's range and step, in place of its ear."""

    def __init__(self, model: Model) -> None:
        super().__init__(model.params, model.design)
        bins = np.fft.rfftfreq(self.design.step_samples, 1 / model.sample_rate)
        centres, spacing = np.linspace(*mel(self.hz[[0, -1]]), len(self.hz), retstep=True)
        self.bank = np.maximum(0, 1 - abs(mel(bins)[:, None] - centres) / spacing)
        self.tune(700 * (10 ** (centres / 2595) - 1))

    def hear(self, blocks: Iterable[Wave]) -> material.Power:
        sound, step = np.concatenate(list(blocks)), self.design.step_samples
        frames = sound[: len(sound) // step * step].reshape(-1, step) * np.hanning(step)
        return (abs(np.fft.rfft(frames) / step) ** 2 @ self.bank).astype(np.float32)


def log_mel(counts: NDArray[np.int16]) -> NDArray[np.float32]:
    """The spectrum less its mean, and each band less its recent past; so no absolute level."""
    db = 60 * np.log10(counts + np.float32(1))
    past = [signal.lfilter([k], [1, k - 1], db - db[0], axis=0) + db[0] for k in (0.5, 0.06)]
    parts = [db - db.mean(1, keepdims=True), *(2 * (db - p) for p in past)]
    return np.clip(np.hstack(parts) / 10, -4, 4).astype(np.float32)


class Gru(nn.Module):
    """About as many weights as the street model has bytes, with the interface of its trainer."""

    width = 88

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, self.width)
        self.gru = nn.GRU(self.width, self.width)
        self.readout = nn.Linear(self.width, outputs)

    def rest(self, lanes: int) -> list[Tensor]:
        return [torch.zeros(lanes, self.width)]

    def constrain(self) -> None:
        """Floats have no limits to keep."""

    def forward(self, x: Tensor, states: list[Tensor]) -> tuple[Tensor, Tensor, list[Tensor]]:
        hidden, last = self.gru(self.first(x).relu(), states[0][None])
        return self.readout(4 * hidden), 16 * hidden, [last[0].detach()]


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
    outcomes, count = [], len(model.classes) + 1
    design = model.design.events.model_copy(update={"tick": 1})
    for clip, power in heard:
        firing = np.eye(count + 1, dtype=np.uint8)[votes(power) + 1] * np.uint8(ABOVE | FIRED)
        tracker = Tracker(model)
        events = tracker.feed(decisions(Events(design, np.arange(count, dtype=np.int8))(firing)))
        seconds = len(power) / model.params.step_rate
        outcomes.append(Outcome.of(clip, seconds, events + tracker.open()))
    return scoring.scores(outcomes)


def main(data: Path, updates: int) -> None:
    def show(name: str, scores: dict) -> None:
        print(json.dumps({name: brief(scores)}), flush=True)

    model, more = api.load_model("street"), [data / "speech_music/train.csv"]
    train, test = (
        labels.read(data / "street/train.csv", more),
        labels.read(data / "street/test.csv"),
    )
    show("street", scoring.scores(trial.outcomes([model], test)[0]))

    ear = MelListener(model)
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

    torch.manual_seed(0)
    gru = Gru(3 * len(ear.hz), len(model.classes) + 2)
    pieces = material.gather(ear, train, ["siren", "vehicle"], layered.scenes_for(updates), 0)
    descent.descend(gru, Batches(Mixer(ear, pieces, model.classes), log_mel, updates, 0))

    @torch.no_grad()
    def votes(power: material.Power) -> NDArray:
        counts = material.to_counts(power / (100 * power.max() + 1e-20))
        return (
            gru(torch.from_numpy(log_mel(counts))[:, None], gru.rest(1))[0][:, 0, 1:]
            .argmax(1)
            .numpy()
        )

    show(f"log-mel GRU, {updates} updates", score(model, votes, heard_test))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--updates", type=int, default=layered.UPDATES)
    main(**vars(parser.parse_args()))
