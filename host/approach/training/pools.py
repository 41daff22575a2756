"""The pieces that scenes are made of, sorted by their use, each with its chance of being drawn."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from pulsear.host.approach.labels import OTHER, VEHICLE
from pulsear.host.approach.scenes.signals import Wave
from pulsear.host.approach.training import targets
from pulsear.host.approach.training.material import BandMeter, Piece

ORIGINS = {"timed": 0.45, "recorded": 0.4, "moved": 0.17, "generated": 0.3}
PLENTY = 100  # pieces of one kind, beyond which more of them do not make it more common
HARD_SHARE = 0.25  # of the other sounds, drawn by the false alerts that they have raised
HARDEST = 12  # times the mean: a mislabelled clip must not take all the attention
# Kinds with these words are heard over any street, so they hide the sources more often than others.
MASKERS = {"speech": 12, "rain": 8, "wind": 4, "music": 3, "children": 2}


class Pool:
    def __init__(self, pieces: Sequence[Piece], weights: Sequence[float] | Wave) -> None:
        self.pieces, self.limits = pieces, (np.cumsum(weights) / np.sum(weights)).tolist()

    def __len__(self) -> int:
        return len(self.pieces)

    def draw(self, rng: Generator) -> Piece:
        return self.pieces[bisect_left(self.limits, rng.random(), hi=len(self.pieces) - 1)]


def _balanced(pieces: Sequence[Piece]) -> Pool:
    """Each origin has its share, and within it a kind with many clips crowds out no other."""
    counts = Counter((p.origin, p.kind) for p in pieces)
    shares = {key: min(count, PLENTY) ** 0.5 for key, count in counts.items()}
    totals = {origin: sum(s for (o, _), s in shares.items() if o == origin) for origin in ORIGINS}
    keys = [(p.origin, p.kind) for p in pieces]
    return Pool(pieces, [ORIGINS[k[0]] * shares[k] / totals[k[0]] / counts[k] for k in keys])


class Pools:
    def __init__(self, ear: BandMeter, pieces: Sequence[Piece]) -> None:
        pieces = [piece._replace(number=n) for n, piece in enumerate(pieces)]
        self.kinds, self.kind_of = np.unique([p.kind for p in pieces], return_inverse=True)
        self.sources = {
            source: _balanced([p for p in pieces if p.source == source])
            for source in sorted({p.source for p in pieces} - {OTHER})
        }
        passes = [p for p in pieces if p.source == VEHICLE and p.closest >= 0]
        self.passes = _balanced([p for p in passes if (p.answers == targets.APPROACHING).any()])
        self.timed = _balanced([p for p in self.passes.pieces if p.origin == "timed"])
        made_passes = sum(p.origin == "generated" for p in self.passes.pieces)
        real_passes = len(self.passes) - made_passes
        self.distant = Pool(  # half are generated, since a recording seldom begins far off
            self.passes.pieces,
            [
                1 / (made_passes if p.origin == "generated" else real_passes)
                for p in self.passes.pieces
            ],
        )
        # Only those that come and go as quickly as a car can follow each other closely.
        second = round(ear.step_rate)
        self.brisk = _balanced(
            [
                p
                for p in self.passes.pieces
                if np.count_nonzero(ear.loudness(p.power, 0.5) > 0.35) < 2.6 * second
            ]
        )
        others = [p for p in pieces if p.source == OTHER]
        # Lasting sounds are the ones that get mistaken for traffic, and the ones that make a bed.
        lasting = np.array([np.mean(ear.loudness(p.power, 0) > 0.05) for p in others])
        size = np.array([len(p.power) ** 0.5 for p in others])
        made = np.array([p.origin == "generated" for p in others])
        self.usual = size * (0.3 + lasting) * np.where(made, 0.5, 1)
        self.others = Pool(others, self.usual)
        self.beds = Pool(others, size * (1e-6 + lasting**8))
        often = [max(n if word in p.kind else 1 for word, n in MASKERS.items()) for p in others]
        self.maskers = Pool(others, self.usual * np.where(made, 1, often))
        weather = ([p for p in others if p.kind == kind] for kind in ("wind", "traffic"))
        self.weather = [Pool(pieces, [1] * len(pieces)) for pieces in weather if pieces]

    def stress(self, trouble: Wave) -> None:
        """Draw the other sounds more often the more `trouble` they gave, by piece number."""
        trouble = trouble[[piece.number for piece in self.others.pieces]] + 1e-9
        hard = np.minimum(trouble / np.average(trouble, weights=self.usual), HARDEST)
        hard /= np.average(hard, weights=self.usual)
        self.others = Pool(self.others.pieces, self.usual * (1 + HARD_SHARE * (hard - 1)))
