"""Training scenes, mixed afresh for every update.

Each class of a data set tends to come from its own microphones and places. So that none of that is
worth learning, every sound gets another gain, colour, pitch, pace and background each time.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray
from scipy import ndimage

from pulsear.golden.approach.model import Class
from pulsear.host.approach.labels import OTHER, VEHICLE
from pulsear.host.approach.scenes.motion import air_loss
from pulsear.host.approach.scenes.signals import Wave, wander
from pulsear.host.approach.training import targets
from pulsear.host.approach.training.material import (
    Listener,
    Piece,
    Power,
    draw_track,
    to_counts,
)
from pulsear.host.approach.training.targets import NOTHING

SECONDS = 8.0  # of a scene
LEAD_SECONDS = 2.0  # before it, to fill the delays of a scene that does not begin at a reset
GRACE_SECONDS = 0.72  # in which a sound that has just begun or ended may be misjudged
EVENT_SHARE = 0.5
RIDING_SHARE = 0.25
OVERTAKEN = 0.5  # the share of rides in which a vehicle comes up out of the background
ORIGINS = {"timed": 0.3, "recorded": 0.35, "moved": 0.15, "generated": 0.3}
CARRIED = {"timed": 0.15, "recorded": 0.5}  # share that is levelled and then moved anew
HARD_SHARE = 0.3  # of the other sounds, drawn by the false sirens that they have raised
HARDEST = 12  # times the mean: a mislabelled clip must not take all the attention


class Scene(NamedTuple):
    counts: NDArray[np.int16]  # (steps, bands), from a reset or from LEAD_SECONDS earlier
    allowed: NDArray[np.bool_]  # (steps, 1 + classes); all of them where nothing is asked
    piece: NDArray[np.int64]  # the number of the one that stands out, or -1


def _gain(db: Wave | float) -> Power:
    return np.exp(np.multiply(db, np.log(10) / 10, dtype=np.float32))


def _to_and_fro(rng: Generator, length: int, steps: int) -> NDArray[np.int64]:
    """Indices that make a piece of any length last for `steps`, without a jump."""
    at = (rng.integers(length) + np.arange(steps)) % (2 * length)
    return np.minimum(at, 2 * length - 1 - at)


class Pool:
    def __init__(self, pieces: Sequence[Piece], weights: Sequence[float]) -> None:
        self.pieces, self.limits = pieces, np.cumsum(weights) / np.sum(weights)

    def draw(self, rng: Generator) -> Piece:
        return self.pieces[bisect_left(self.limits, rng.random(), hi=len(self.pieces) - 1)]


class Mixer:
    def __init__(self, ear: Listener, pieces: Sequence[Piece], classes: Sequence[Class]) -> None:
        self.ear, self.classes, self.bands = ear, classes, len(ear.hz)
        self.steps, self.lead, self.grace = map(self._steps, (SECONDS, LEAD_SECONDS, GRACE_SECONDS))
        pieces = [piece._replace(number=n) for n, piece in enumerate(pieces)]
        self.kinds, self.kind_of = np.unique([p.kind for p in pieces], return_inverse=True)
        self.shapes = np.cos(np.outer(np.arange(1, 7), np.linspace(0, np.pi, self.bands)))
        events = [p for p in pieces if p.source != OTHER]
        totals: defaultdict[tuple[str, str], float] = defaultdict(float)
        for p in events:
            totals[p.source, p.origin] += len(p.power) ** 0.5
        shares = {s: sum(ORIGINS[o] for t, o in totals if t == s) for s, _ in totals}
        weights = [
            len(p.power) ** 0.5 / totals[p.source, p.origin] * ORIGINS[p.origin] / shares[p.source]
            for p in events
        ]
        self.events = Pool(events, weights)
        passes = [p for p in events if p.source == VEHICLE and p.origin in ("timed", "generated")]
        passes = [p for p in passes if (p.answers == targets.APPROACHING).any()]
        self.passes = Pool(passes, [1] * len(passes)) if passes else self.events
        others = [p for p in pieces if p.source == OTHER]
        # Lasting sounds are the ones that get mistaken for traffic, and the ones that make a bed.
        lasting = np.array([np.mean(ear.loudness(p.power, 0) > 0.05) for p in others])
        size = np.array([len(p.power) ** 0.5 for p in others])
        made = np.array([p.origin == "generated" for p in others])
        self.usual = size * (0.2 + lasting) * np.where(made, 0.4, 1)
        self.others = Pool(others, self.usual)
        self.beds = Pool(others, size * (1e-6 + lasting**8) * np.where(made, 2, 1))
        weather = ([p for p in others if p.kind == kind] for kind in ("wind", "traffic"))
        self.weather = [Pool(pieces, [1] * len(pieces)) for pieces in weather if pieces]

    def stress(self, trouble: Wave) -> None:
        """Draw the other sounds more often the more `trouble` they gave, by piece number."""
        trouble = trouble[[piece.number for piece in self.others.pieces]] + 1e-9
        hard = np.minimum(trouble / np.average(trouble, weights=self.usual), HARDEST)
        hard /= np.average(hard, weights=self.usual)
        self.others = Pool(self.others.pieces, self.usual * (1 + HARD_SHARE * (hard - 1)))

    def _steps(self, seconds: float) -> int:
        return max(1, round(seconds * self.ear.step_rate))

    def _colour(self, rng: Generator) -> Power:
        """Another microphone, in another place."""
        db = (rng.normal(0, 1, 6) * [3.5, 2, 1.5, 1, 1, 1]) @ self.shapes * rng.uniform(0, 1.4)
        if rng.random() < 0.2:
            db -= 10 * np.log10(1 + (rng.uniform(100, 450) / self.ear.hz) ** rng.uniform(2, 6))
        if rng.random() < 0.15:
            db -= 10 * np.log10(1 + (self.ear.hz / rng.uniform(2500, 7000)) ** rng.uniform(4, 16))
        return _gain(db)

    def _varied(self, rng: Generator, power: Power, shift: float) -> Power:
        """The bands are evenly spaced in pitch, so a shift among them transposes the sound."""
        bands = np.clip(np.arange(self.bands) + round(rng.normal(0, shift)), 0, self.bands - 1)
        return power[:, bands] * self._colour(rng)

    def _carried(self, rng: Generator, piece: Piece) -> Piece:
        """A recording at an even level, either standing still or carried past."""
        heard = np.flatnonzero(self.ear.loudness(piece.power, 0.3) > 0.02)
        power = piece.power[heard[0] : heard[-1] + 1]
        if piece.source == VEHICLE or rng.random() < 0.4:
            loudness = self.ear.loudness(power, 0.7 if piece.source == VEHICLE else 2)
            power = np.divide(power, np.maximum(loudness, 0.02)[:, None])
        steps = self.steps + self.lead
        power = power[_to_and_fro(rng, len(power), steps)]
        if rng.random() < (0.2 if piece.source == VEHICLE else 0.05):
            return piece._replace(power=power, answers=targets.given("steady", steps))
        time = np.arange(steps) / self.ear.step_rate
        track = draw_track(rng, piece.source, rng.uniform(2, 6.5))
        metres = track.path(time)
        db = -rng.uniform(15, 22) * np.log10(metres / track.distance)[:, None]
        db = db - air_loss(self.ear.hz, metres) * rng.uniform(1, 4)
        answers = targets.along_track(track, time, lasting=piece.source != VEHICLE)
        return piece._replace(power=power * _gain(db), answers=answers)

    def _draw(self, rng: Generator, riding: bool) -> Piece:
        pool = self.events if rng.random() < EVENT_SHARE else self.others
        piece = (self.passes if riding and rng.random() < OVERTAKEN else pool).draw(rng)
        if piece.source != OTHER and rng.random() < CARRIED.get(piece.origin, 0):
            piece = self._carried(rng, piece)
        if piece.source == OTHER and rng.random() < 0.25:  # backgrounds go on and on
            again = np.arange(max(self.steps + self.lead, len(piece.power))) % len(piece.power)
            piece = piece._replace(power=piece.power[again], answers=piece.answers[again])
        length = len(piece.power)
        latest = max(length - self.steps, length // 3 if piece.source == OTHER else length // 6)
        start = rng.integers(latest + 1) if length > 1.5 * self.steps or rng.random() < 0.5 else 0
        pace = 2 ** rng.uniform(-0.35, 0.35) if rng.random() < 0.5 else 1
        at = np.arange(start, length - 0.5, pace)[: self.steps + self.lead].astype(int)
        power = self._varied(rng, piece.power[at], 2 if piece.source == OTHER else 1)
        if piece.source == OTHER and rng.random() < 0.3:
            power *= _gain(3 * wander(rng, len(at), self.ear.step_rate, 0.4))[:, None]
        return piece._replace(power=power, answers=piece.answers[at])

    def _bed(self, rng: Generator, pool: Pool, steps: int) -> Power:
        power = pool.draw(rng).power
        return self._varied(rng, power[_to_and_fro(rng, len(power), steps)], 2)

    def _background(self, rng: Generator, steps: int, riding: bool) -> Power:
        power = np.zeros((steps, self.bands), np.float32)
        if riding:  # several sounds at much the same level, which together could pass for a car
            for pool in (self.beds if rng.random() < 0.5 else self.others, *self.weather):
                bed = self._bed(rng, pool, steps)
                power += bed * (_gain(rng.normal(0, 4)) / (bed @ self.ear.weighting + 1e-9).mean())
            return power * _gain(rng.uniform(-35, -15))
        for pool, chance in ((self.beds, 0.5), (self.beds, 0.15), (self.others, 0.2)):
            if rng.random() < chance:
                power += self._bed(rng, pool, steps) * _gain(rng.uniform(-35, -3))
        if rng.random() < 0.5:  # the white floor of a microphone, or of 16 bits
            cycles = self.ear.hz / (8 * self.ear.step_rate)
            flutter = rng.standard_normal(power.shape, np.float32) * (3 / np.sqrt(cycles + 0.5))
            power += _gain(flutter + rng.uniform(-75, -35)) * (self.ear.hz / 1000).astype(
                np.float32
            )
        return power

    def _allow(self, allowed: NDArray[np.bool_], piece: Piece, rest: Power) -> None:
        """Fill in a piece's steps. It must be reported only where it stands out of the `rest`."""
        weighted = piece.power * self.ear.weighting
        share = (weighted * (piece.power / (piece.power + rest + 1e-20))).sum(1)
        share = ndimage.uniform_filter1d(share / (weighted.sum(1) + 1e-20), self.grace // 2 + 1)
        clear = share > 0.55
        lag = self.grace // 3
        clear[: self.grace - lag] = False
        clear[lag:] &= clear[: len(clear) - lag].copy()
        answers = np.where(clear, piece.answers, piece.answers | NOTHING)
        answers[: self.grace] |= targets.STEADY  # the motion cannot be known yet
        answers[np.maximum.accumulate(share) < 0.05] = NOTHING
        its = {n: c.motion for n, c in enumerate(self.classes, 1) if c.source == piece.source}
        for n, motion in its.items():
            bits = targets.bit(motion) if len(its) > 1 else targets.ANY_MOTION
            allowed[: len(answers), n] |= answers & bits > 0
            # The event may outlast the sound.
            allowed[len(answers) : len(answers) + self.grace, n] |= allowed[len(answers) - 1, n]
        allowed[: len(answers), 0] = answers & NOTHING > 0

    def scene(self, seed: Sequence[int], from_reset: bool) -> Scene:
        """Sounds one after another, over a background."""
        rng = default_rng(seed)
        lead = 0 if from_reset else self.lead
        steps = lead + self.steps
        riding = rng.random() < RIDING_SHARE
        background = self._background(rng, steps, riding)
        power = background.copy()
        allowed = np.zeros((steps, 1 + len(self.classes)), np.bool_)
        allowed[:, 0] = True
        foremost = np.full(steps, -1)
        at = 0 if from_reset or rng.random() < 0.4 else int(rng.integers(lead + self.steps // 4))
        while at < steps - self.grace:
            piece = self._draw(rng, riding)
            sound = piece.power[: steps - at] * _gain(rng.normal(0, 5))
            if riding and piece.source == OTHER and rng.random() < 0.7:
                sound[:] = 0
            if rng.random() < 0.3:
                fade = np.arange(1, len(sound) + 1, dtype=np.float32) / self._steps(
                    0.4 * rng.random()
                )
                sound *= np.minimum(fade, 1)[:, None] ** 2
            end = at + len(sound)
            if piece.source != OTHER:
                heard = piece._replace(power=sound, answers=piece.answers[: len(sound)])
                self._allow(allowed[at:], heard, background[at:end])
            loud = sound @ self.ear.weighting > 2 * background[at:end] @ self.ear.weighting + 1e-3
            loud[: self.grace // 2] = False
            foremost[at:end][loud] = piece.number
            power[at:end] += sound
            at = end + (self._steps(rng.uniform(0, 2)) if rng.random() < 0.3 else 0)
        if not from_reset:  # the neurons begin in the state that another scene left
            allowed[: lead + self.grace] = True
        power *= _gain(rng.uniform(-70, -5)) / max(power.max(), 1e-20)
        return Scene(to_counts(power), allowed[lead:], foremost[lead:])
