"""Training scenes, mixed afresh for every update, with the answers that are right on each step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator, default_rng
from numpy.typing import NDArray

from pulsear.host.approach.labels import HORN, SIREN, VEHICLE
from pulsear.host.approach.training.acoustics import Recorder, audibility, followed, gain
from pulsear.host.approach.training.material import BandMeter, Piece, Power, to_counts
from pulsear.host.approach.training.pools import Pools
from pulsear.host.approach.training.street import Sound, Street
from pulsear.host.approach.training.targets import (
    ANY_MOTION,
    APPROACHING,
    NOTHING,
    RECEDING,
    STEADY,
    Answers,
)

# Seconds that it may take to know a sound, and for which its event may outlast it.
DELAYS = {HORN: (0.08, 0.5), VEHICLE: (1.0, 0.4)}
USUAL_DELAYS = 0.7, 0.8
CLEAR, CLEAR_VEHICLE, FAINT = 0.4, 0.17, 0.02  # shares of the sound, as `audibility` gives them
RISEN = 1.25  # times its recent level
AHEAD = 0.4  # a vehicle's share of all the traffic, from which it cannot hide behind the others


class Scene(NamedTuple):
    counts: NDArray[np.int16]  # (steps, bands), from a reset
    answers: Answers  # (steps, sources)
    piece: NDArray[np.int64]  # the number of the one that stands out, or -1


class Mixer:
    def __init__(self, ear: BandMeter, pieces: Sequence[Piece], sources: Sequence[str]) -> None:
        self.ear, self.sources = ear, sources
        self.pools, self.recorder = Pools(ear, pieces), Recorder(ear, default_rng(0))
        self.tyres = np.where(ear.hz > 400, ear.weighting, 0)  # above the rumble, which flutters

    def _heard(self, sound: Sound, total: Power, traffic: Power) -> Answers:
        """A sound's answers. It must be reported only where it stands out of the `total`."""
        source, weighting = sound.piece.source, self.ear.weighting
        delay = round(DELAYS.get(source, USUAL_DELAYS)[0] * self.ear.step_rate)
        share = audibility(sound.power, total[sound.span], weighting, source == VEHICLE)
        rate = min(1, 2 / max(delay, 1))
        clear = followed(share, rate, rate, 0.0) > (CLEAR_VEHICLE if source == VEHICLE else CLEAR)
        if source == VEHICLE:
            clear &= audibility(sound.power, traffic[sound.span], weighting, True) > AHEAD
        if source == HORN:  # the rest is its echo, or the street where it was recorded
            loudness = sound.power @ weighting
            clear &= loudness > loudness.max() / 8
            begun = int(np.argmax(clear))
            clear[begun : begun + delay] = False
            if sound.piece.origin != "generated":  # a clip may go on long after its horn
                clear[begun + round(self.ear.step_rate) :] = False
        clear[:delay] = False
        answers = np.where(clear, sound.answers, sound.answers | NOTHING)
        answers[:delay] |= STEADY  # the motion cannot be known yet
        if source == VEHICLE:  # nor before its level has risen
            loudness = followed(sound.power @ self.tyres, 0.25, 0.25, 0.0)
            flat = loudness < RISEN * followed(loudness, 0.05, 1.0, float(loudness[:delay].max()))
            answers[flat & (answers == APPROACHING)] |= STEADY | NOTHING
        answers[np.maximum.accumulate(share) < FAINT] = NOTHING
        return answers

    def answers(self, source: str, sounds: Sequence[Sound], total: Power) -> Answers:
        """What may be said of all the sounds of one source. One that approaches comes first."""
        its = [sound for sound in sounds if sound.piece.source == source]
        linger = round(DELAYS.get(source, USUAL_DELAYS)[1] * self.ear.step_rate)
        answers, together = np.zeros(len(total), np.uint8), np.zeros_like(total)
        present, coming = np.zeros((2, len(total)), np.bool_)
        for sound in its if source == VEHICLE else ():
            together[sound.span] += sound.power
        for sound in its:
            heard = self._heard(sound, total, together)
            answers[sound.span] |= heard
            answers[sound.span.stop :][:linger] |= heard[-1]
            present[sound.span] |= heard & NOTHING == 0
            coming[sound.span] |= heard == APPROACHING
        answers = np.where(present, answers & ANY_MOTION, answers | NOTHING)
        answers[coming] = APPROACHING
        for sound in sounds:
            piece, during = sound.piece, answers[sound.span]
            if source in piece.beside:
                during |= ANY_MOTION
            elif (piece.source, source) == (SIREN, HORN):  # its first note could be either
                during[:linger] |= ANY_MOTION
            elif (
                piece.source in (SIREN, HORN) and source == VEHICLE and piece.origin != "generated"
            ):
                during[during != APPROACHING] |= RECEDING | STEADY  # traffic is heard behind it
        return answers

    def scene(self, rng: Generator, steps: int) -> Scene:
        sounds = Street(self.ear, self.pools, self.recorder, rng, steps).sounds
        floor = gain(rng.uniform(-70, -35)) * (rng.random() < 0.5)
        mixed = self.recorder.floor(rng, steps) * floor
        total = mixed.copy()
        loudest, foremost = np.full(steps, 1e-2), np.full(steps, -1)
        for sound in sounds:
            total[sound.span] += sound.power
            self.recorder.mix(rng, mixed[sound.span], sound.power)
            loudness = sound.power @ self.ear.weighting
            foremost[sound.span][loudness > loudest[sound.span]] = sound.piece.number
            np.maximum(loudest[sound.span], loudness, out=loudest[sound.span])
        answers = np.stack([self.answers(source, sounds, total) for source in self.sources], 1)
        return Scene(to_counts(self.recorder.record(rng, mixed)), answers, foremost)
