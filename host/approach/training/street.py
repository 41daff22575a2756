"""The sounds of one training scene: what is heard, when, and how loud.

Each class of a data set tends to come from its own microphones and places. So that none of that is
worth learning, every sound gets another gain, colour, pitch and pace each time. Traffic, sirens,
horns and other sounds are drawn independently, so that none says anything about the rest.
"""

from typing import TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.host.approach.labels import HORN, OTHER, SIREN, VEHICLE
from pulsear.host.approach.scenes.motion import air_loss
from pulsear.host.approach.scenes.rides import arrivals
from pulsear.host.approach.scenes.signals import log_uniform, wander
from pulsear.host.approach.training import targets
from pulsear.host.approach.training.acoustics import F, Recorder, gain, played
from pulsear.host.approach.training.material import BandMeter, Piece, Power, draw_track
from pulsear.host.approach.training.pools import Pool, Pools
from pulsear.host.approach.training.sounds import Passing, Sound

Key = TypeVar("Key")

RIDING_SHARE = 0.36  # of the long scenes, in which cars come up out of a steady background
QUIET_SHARE = 0.28  # of the stretches, which hold nothing to report
# Shares of the rest that hold nothing more than recorded passes, a siren, or both. Without them, a
# network takes a sound that has no street around it to be harmless.
BARE = {(VEHICLE,): 0.14, (SIREN,): 0.06, (VEHICLE, SIREN): 0.04, (): 0.76}
TRAFFIC = {"none": 0.2, "single": 0.27, "lone": 0.06, "two": 0.08, "queue": 0.27, "din": 0.12}
SOURCE_SHARE = 0.34  # of the other stretches, for each source but vehicles
MASKED_SHARE = 0.45  # of those, with talk, music or the like as loud as the rest
MEETING_SHARE = 0.12  # of the vehicles in a stream, which meet one that comes the other way
TALKERS = "speech", "music", "children"  # words in the kinds of sound that a rider goes past
ECHOING = {SIREN: 0.15, HORN: 0.05, OTHER: 0.15}  # share that is heard from some streets away
CARRIED = {"timed": 0.08, "recorded": 0.4}  # share that is levelled and then moved anew


def _folded(at: NDArray[np.int64], length: int) -> NDArray[np.int64]:
    """Indices that run to and fro, so that a piece of any length lasts without a jump."""
    at = at % (2 * length)
    return np.minimum(at, 2 * length - 1 - at)


def _choice(rng: Generator, shares: dict[Key, float]) -> Key:
    return list(shares)[np.searchsorted(np.cumsum([*shares.values()])[:-1], rng.random())]


class Street:
    """Draws `sounds`. A level of 0 dB is about the mean of the scene's main sounds."""

    def __init__(
        self, ear: BandMeter, pools: Pools, recorder: Recorder, rng: Generator, steps: int
    ) -> None:
        self.ear, self.pools, self.recorder, self.rng, self.steps = ear, pools, recorder, rng, steps
        self.sounds: list[Sound] = []
        self.overtaking = rng.choice([0.1, 0.5, 0.5, 0.9])  # the share that comes from behind
        # Unweighted, a car's level is mostly rumble, and a voice of that level hides more of it.
        self.weighting = ear.weighting if rng.random() < 0.5 else np.ones_like(ear.weighting)
        long = steps > self._seconds(10)
        riding = rng.random() < (RIDING_SHARE if long else RIDING_SHARE / 6)
        if riding:  # several sounds at much the same level, which together could pass for a car
            db = rng.uniform(-28, -11)
            self._bed(pools.beds if rng.random() < 0.7 else pools.others, rng.normal(db, 4))
            for pool in pools.weather:
                if rng.random() < 0.65:
                    self._bed(pool, rng.normal(db, 4))
        else:
            for chance in (0.6 if long else 0.35, 0.1):
                if rng.random() < chance:
                    self._bed(pools.beds, rng.uniform(-32, -4))
        # Each stretch is drawn afresh. Otherwise a long calm would promise that no car will come.
        self.end = 0
        while self.end < steps:
            self.begin, self.end = self.end, self.end + self._seconds(rng.uniform(6, 13))
            self.end = self.end if self.end < steps - self._seconds(4) else steps
            if riding and pools.passes and rng.random() < 0.8:
                self._ride()
            elif rng.random() < QUIET_SHARE:
                self._one_after_another(pools.others, 0, 5)
            elif bare := self._bare_pools():
                for pool in bare:
                    self._one_after_another(pool, 0, 3)
            else:
                self._events()
        if self.sounds and rng.random() < 0.17:
            self._interruptions()

    def _bare_pools(self) -> list[Pool]:
        pools = {VEHICLE: self.pools.timed, SIREN: self.pools.sources.get(SIREN)}
        return [pool for source in _choice(self.rng, BARE) if (pool := pools[source])]

    def _seconds(self, seconds: float) -> int:
        return max(1, round(seconds * self.ear.step_rate))

    def _pace(self, piece: Piece) -> float:
        """Other sounds vary most, in pitch too: a long training would learn them by heart."""
        share, octaves = (0.65, 0.7) if piece.source == OTHER else (0.5, 0.35)
        return 2 ** self.rng.uniform(-octaves, octaves) if self.rng.random() < share else 1.0

    def _played(self, piece: Piece, at: NDArray[np.int64]) -> Power:
        shift = round(self.rng.normal(0, 2.3 if piece.source == OTHER else 1.2))
        return played(piece.power, at, shift, self.recorder.colour(self.rng))

    def _from_behind(self) -> bool:
        return self.rng.random() < self.overtaking

    def _place(self, sound: Sound, db: float) -> None:
        """Add a sound whose mean level is `db`, less whatever lies outside the scene."""
        piece, start, power, answers, passing = sound
        loudness = power @ self.weighting
        power *= gain(db) / (max(loudness.mean(), loudness.max() / 30) + F(1e-20))
        inside = slice(max(0, -start), max(0, self.steps - start))
        if len(power[inside]):
            if passing:
                passing = passing._replace(closest=passing.closest - inside.start)
            self.sounds.append(Sound(piece, max(0, start), power[inside], answers[inside], passing))

    def _fade(self, power: Power, longest: float) -> None:
        steps = min(self._seconds(longest * self.rng.random()), len(power) // 2)
        ramp = np.square(np.arange(1, steps + 1, dtype=F) / (steps + 1))[:, None]
        power[:steps] *= ramp
        power[len(power) - steps :] *= ramp[::-1]

    def _bed(self, pool: Pool, db: float, start: int = 0) -> None:
        piece = pool.draw(self.rng)
        at = self.rng.integers(len(piece.power)) + np.arange(self.steps - start)
        at = _folded(at, len(piece.power))
        self._place(Sound(piece, start, self._played(piece, at), piece.answers[at]), db)

    def _carried(self, piece: Piece) -> Piece:
        """A recording at an even level, either standing still or carried past."""
        rng, vehicle = self.rng, piece.source == VEHICLE
        heard = np.flatnonzero(self.ear.loudness(piece.power, 0.3) > 0.02)
        power = piece.power[heard[0] : heard[-1] + 1]
        if vehicle or rng.random() < 0.4:
            loudness = self.ear.loudness(power, 0.7 if vehicle else 2)
            power = np.divide(power, np.maximum(loudness, 0.02)[:, None])
        steps = self._seconds(10)
        power = power[_folded(rng.integers(len(power)) + np.arange(steps), len(power))]
        if rng.random() < 0.2:
            return piece._replace(power=power, answers=targets.given("steady", steps), closest=-1)
        time = np.arange(steps) / self.ear.step_rate
        track = draw_track(rng, piece.source, rng.uniform(3, 6.5))
        metres = track.path(time)
        db = -rng.uniform(15, 22) * np.log10(metres / track.distance)[:, None]
        db = db - air_loss(self.ear.hz, metres) * rng.uniform(1, 4)
        return piece._replace(
            power=power * gain(db),
            answers=targets.along_track(track, time, lasting=not vehicle),
            closest=self._seconds(track.closest_s),
        )

    def _ridden_past(self, power: Power) -> Passing:
        """Make a sound swell and fade, as it does for someone who rides past it."""
        closest, pace = int(self.rng.integers(len(power))), log_uniform(self.rng, 0.6, 2.5)
        along = (np.arange(len(power)) - closest) / self.ear.step_rate / pace
        power /= (1 + along**2).astype(F)[:, None]
        return Passing(closest, False, pace)

    def _clip(self, piece: Piece, start: int, db: float) -> int:
        """Play a piece, or a part of it, from `start`. Returns the step after its last."""
        rng = self.rng
        if piece.source not in (OTHER, HORN) and rng.random() < CARRIED.get(piece.origin, 0):
            piece = self._carried(piece)
        length, first = len(piece.power), 0
        if piece.closest >= 0:
            first = max(0, piece.closest - self._seconds(rng.uniform(1.6, 6)))
        elif piece.source != HORN and (length > self._seconds(12) or rng.random() < 0.5):
            first = int(rng.integers(max(length - self._seconds(5), length // 3) + 1))
        last = min(length, first + self._seconds(12))
        if piece.closest < 0 and piece.source in (OTHER, SIREN) and rng.random() < 0.2:
            last = first + self._seconds(rng.uniform(7, 25))  # some go on and on
        at = np.arange(first, last - 0.5, self._pace(piece)).astype(int)
        at = at % length if piece.source == OTHER else _folded(at, length)
        if piece.source == OTHER and rng.random() < 0.12:
            at = at[::-1].copy()
        power, answers = self._played(piece, at), piece.answers[at]
        passing = None
        if piece.closest >= 0:
            passing = Passing(int(abs(at - piece.closest).argmin()), self._from_behind())
        elif any(word in piece.kind for word in TALKERS) and rng.random() < 0.12:
            passing = self._ridden_past(power)
        if rng.random() < ECHOING.get(piece.source, 0):
            power = self.recorder.echo(rng, power)
        if piece.source in (SIREN, HORN) and rng.random() < 0.2:  # from behind the houses
            power /= (1 + (self.ear.hz / log_uniform(rng, 900, 3000)) ** rng.uniform(2, 6)).astype(
                F
            )
        if piece.source == OTHER and rng.random() < 0.15:
            power *= gain(2.5 * wander(rng, len(at), self.ear.step_rate, 0.4))[:, None]
        if piece.source != HORN and rng.random() < 0.35:
            self._fade(power, 0.5)
        self._place(Sound(piece, start, power, answers, passing), db)
        return start + len(at)

    def _one_after_another(self, pool: Pool, db: float, spread: float) -> None:
        rng = self.rng
        at = self.begin + (0 if rng.random() < 0.75 else self._seconds(rng.uniform(0, 3.5)))
        while at < self.end - self._seconds(1):
            at = self._clip(pool.draw(rng), at, rng.normal(db, spread))
            at += self._seconds(rng.uniform(0, 3)) if rng.random() < 0.3 else 0

    def _pass(self, piece: Piece, passing: Passing, db: float, whole: bool) -> None:
        """A vehicle that is nearest on the scene's step `passing.closest`.

        A recording holds only the middle of a pass. To make it `whole`, its ends go on and fade.
        """
        rng, pace, length = self.rng, self._pace(piece), len(piece.power)
        before, after = self._seconds(7), self._seconds(5)
        if not whole:
            before, after = (self._seconds(rng.uniform(2.2, 5)) for _ in range(2))
        since = np.arange(-before, after)
        at = (piece.closest + since * pace).astype(int)
        edge = min(self._seconds(0.3), length // 4)  # a recorder starts with silence or a click
        beyond = np.maximum(edge - at, at - (length - 1 - edge))
        if not whole:
            since, at, beyond = (values[beyond <= 0] for values in (since, at, beyond))
        if len(at) < 2:
            return
        inward = _folded(np.maximum(beyond, 0), max(1, min(self._seconds(0.6), length // 4)))
        at = np.clip(at, edge, length - 1 - edge) + np.where(since < 0, inward, -inward)
        power = self._played(piece, at)
        far = abs(since * pace).astype(F) + 1
        steeper = rng.uniform(-0.15, 0.5) if rng.random() < 0.5 else 0
        fading = np.square(np.clip(1 - np.maximum(beyond, 0) / far, 0.02, 1))
        power *= (fading / (1 + np.square(far / self._seconds(0.8))) ** steeper).astype(F)[:, None]
        self._fade(power, 1.5 if whole else 0.7)
        answers = piece.answers[at]
        if piece.origin == "timed":
            seconds = since / self.ear.step_rate  # where it only fades, no other vehicle can come
            answers = targets.around_closest(np.where(beyond > 0, np.minimum(seconds, 3), seconds))
        own = passing._replace(closest=-since[0])
        self._place(Sound(piece, passing.closest + since[0], power, answers, own), db - 2 * whole)

    def _stream(self, pool: Pool, db: float, per_minute: float, whole: bool) -> None:
        rng, spread = self.rng, self.rng.uniform(0.5, 4)
        for second in arrivals(rng, (self.end - self.begin) / self.ear.step_rate, per_minute, 1.7):
            piece = pool.draw(rng)
            if rng.random() < 0.1:
                carried = self._carried(self.pools.sources[VEHICLE].draw(rng))
                piece = carried._replace(origin="moved") if carried.closest >= 0 else piece
            passing = Passing(self.begin + self._seconds(second + 1.5), self._from_behind())
            self._pass(piece, passing, rng.normal(db, spread), whole)
            if rng.random() < MEETING_SHARE:
                closest = passing.closest + round(rng.normal(0, 0.4) * self.ear.step_rate)
                meeting = Passing(closest, not passing.from_behind)
                self._pass(pool.draw(rng), meeting, rng.normal(db, spread), whole)

    def _two_ways(self, pool: Pool) -> None:
        """A car, and soon after it one that comes from the side to which the first has gone."""
        rng = self.rng
        closest, from_behind = self.begin + self._seconds(rng.uniform(2, 3.5)), rng.random() < 0.3
        whole = rng.random() < 0.4
        for _ in range(2):
            self._pass(pool.draw(rng), Passing(closest, from_behind), rng.normal(0, 2), whole)
            closest, from_behind = closest + self._seconds(rng.uniform(1.7, 3.2)), not from_behind

    def _ride(self) -> None:
        """A stretch with one car, whose approach can be heard from far off, or with none."""
        if self.rng.random() < 0.65:
            closest = self.end - self._seconds(self.rng.uniform(0, 2))
            passing = Passing(closest, self._from_behind())
            self._pass(self.pools.distant.draw(self.rng), passing, self.rng.normal(0, 3), True)

    def _traffic(self, kind: str) -> None:
        rng, pools = self.rng, self.pools
        if kind == "single":
            self._one_after_another(pools.sources[VEHICLE], 0, 3)
        elif kind == "lone":
            self._stream(pools.passes, 0, rng.uniform(6, 10), whole=True)
        elif kind == "two":
            self._two_ways(pools.brisk or pools.passes)
        elif kind == "queue":
            pool, whole = pools.brisk or pools.passes, rng.random() < 0.5
            self._stream(pool, 0, rng.uniform(14, 28), whole)
            if rng.random() < 0.2:  # the far side of the road
                self._stream(pools.passes, rng.uniform(-14, -4), rng.uniform(5, 15), whole)
        elif kind == "din":
            for _ in range(rng.integers(2, 4)):
                self._stream(pools.passes, rng.normal(-4, 2), 14, whole=False)

    def _events(self) -> None:
        rng, sources = self.rng, self.pools.sources
        traffic = _choice(rng, TRAFFIC) if self.pools.passes else "none"
        calling = [s for s in sources if s != VEHICLE or not self.pools.passes]
        present = [source for source in calling if rng.random() < SOURCE_SHARE]
        if traffic == "none" and calling and not present:
            present = [calling[rng.integers(len(calling))]]
        self._traffic(traffic)
        for source in present:
            if source == HORN:
                at = self.begin + self._seconds(rng.uniform(0, 4)) * (rng.random() < 0.94)
                while at < self.end - self._seconds(0.4):
                    at = self._clip(sources[HORN].draw(rng), at, rng.uniform(-5, 20))
                    at += self._seconds(rng.uniform(1, 5))
            else:
                self._one_after_another(sources[source], rng.normal(-1, 6), 2)
                if traffic == "none" and rng.random() < 0.4:
                    self._bed(self.pools.beds, rng.normal(-2, 4), self.begin)
        if rng.random() < MASKED_SHARE or not self.sounds:
            self._one_after_another(self.pools.maskers, rng.normal(0.5, 4.5), 1.5)

    def _interruptions(self) -> None:
        """Brief sounds that start as suddenly as a horn does."""
        rng = self.rng
        for _ in range(1 + self.steps // self._seconds(6)):
            piece = (self.pools.others if rng.random() < 0.75 else self.pools.beds).draw(rng)
            loud = np.flatnonzero(piece.power @ self.ear.weighting > 0.3)
            first = rng.choice(loud) if len(loud) else 0
            at = np.arange(
                first, min(first + self._seconds(log_uniform(rng, 0.2, 2)), len(piece.power))
            )
            start = int(rng.integers(self.steps))
            sound = Sound(piece, start, self._played(piece, at), piece.answers[at])
            self._place(sound, rng.uniform(-3, 18))
