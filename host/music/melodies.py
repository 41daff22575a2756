"""Random tunes, as a player might perform them."""

import numpy as np
from numpy.random import Generator

from pulsear.golden.music.frames import RATE
from pulsear.golden.music.notes import Note
from pulsear.host.audio import Sound
from pulsear.host.music.chance import between, wander
from pulsear.host.music.instruments import LONGEST, Instrument


def _unsteady(tone: Sound, rng: Generator) -> Sound:
    """With vibrato, tremolo, beating strings or a wavering breath, none of which is a new note."""
    at = np.arange(len(tone))
    cycle = np.sin(2 * np.pi * rng.uniform(4, 9) * at / RATE + rng.uniform(0, 6))
    vibrato, tremolo, beating, wavering = rng.random(4) * (rng.random(4) < 0.4)
    places = at + np.cumsum(0.022 * vibrato * cycle)
    tone = np.interp(places, at, tone) + 0.8 * beating * np.interp(
        places * (1 + rng.normal(0, 0.002)), at, tone
    )
    return tone * np.exp(0.6 * tremolo * cycle + 0.3 * wavering * wander(len(at), 14, rng))


def perform(instrument: Instrument, seconds: float, rng: Generator) -> tuple[Sound, list[Note]]:
    """A random tune, with repeated notes, slurs and rests."""
    sound, notes = np.zeros(round((seconds + 2 * LONGEST) * RATE), np.float32), []
    midi = int(rng.integers(instrument.lowest, instrument.highest + 1))
    time, beat, detuned = rng.uniform(0, 0.3), between(rng, 0.15, 1.1), rng.normal(0, 0.1)
    slurs, slurred = rng.choice([0, 0.5, 0.9]) * (not instrument.struck), False
    unsteady = rng.random() < 0.5
    while time < seconds:
        length = min(LONGEST, beat * rng.choice([0.6, 1, 1, 1, 2, 3]))
        step = rng.choice(
            [0, 1, 2, 3, 4, 5, 7, 12], p=[0.25, 0.2, 0.25, 0.06, 0.06, 0.08, 0.05, 0.05]
        )
        following = int(
            np.clip(midi + step * rng.choice([-1, 1]), instrument.lowest, instrument.highest)
        )
        into_next = following != midi and rng.random() < slurs
        gap = (
            0.0
            if into_next
            else between(rng, 0.02, 0.1) * (not instrument.struck or rng.random() < 0.5)
        )
        held, release = max(0.06, length - gap), between(rng, 0.008, 0.05)

        skip = round(0.15 * RATE) * slurred  # a slurred note has no attack of its own
        count = round((held + 5 * release) * RATE) + skip
        tone = instrument.play(midi + detuned + rng.normal(0, 0.06), count)[skip:]
        if unsteady:
            tone = _unsteady(tone, rng)
        t = np.arange(len(tone)) / RATE
        if len(tone) < count - skip:  # the recording ran out
            held = max(0.0, len(tone) / RATE - 5 * release)
        shape = np.exp(-(t - held).clip(0) / release) * between(rng, 0.5, 1)
        if slurred:
            shape *= -np.expm1(-t / between(rng, 0.01, 0.04))
        sound[round(time * RATE) :][: len(tone)] += tone * shape
        notes.append(Note(time, time + held, midi))
        rest = rng.uniform(0.1, 0.8) * (not into_next and rng.random() < 0.15)
        # A tongued note may start as softly as a slurred one.
        slurred = into_next or (not instrument.struck and rng.random() < 0.25)
        time, midi = time + length + rest, following
    return sound[: round((time + 0.4) * RATE)], notes
