"""Rows of features, and what the pitch and onset networks should say of each."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pulsear.golden.music.frames import FRAME_RATE, RATE
from pulsear.golden.music.notes import LEAD, Note, hear
from pulsear.host.audio import Sound
from pulsear.host.music import instruments, melodies, rooms, singing
from pulsear.host.music.instruments import Sample

log = logging.getLogger(__name__)

SECONDS = 4.0  # of each melody
RINGING = 0.35  # seconds after a note's end in which it may or may not be heard


class Examples(NamedTuple):
    features: NDArray[np.float32]
    wanted: NDArray[np.float32]


def joined(parts: Sequence[Examples]) -> Examples:
    return Examples(*(np.concatenate(each, dtype=np.float32) for each in zip(*parts, strict=True)))


def _labelled(sound: Sound, notes: Sequence[Note], rng: Generator) -> tuple[Examples, Examples]:
    heard = hear(sound)
    time = (np.arange(len(heard.midi)) - LEAD) / FRAME_RATE
    right, unsure = np.zeros((2, *heard.midi.shape), bool)
    for start, end, midi in notes:
        own = np.abs(heard.midi - midi) < 0.7
        right |= own & ((time >= start) & (time < end))[:, None]
        unsure |= own & ((time >= start - 0.02) & (time < end + RINGING))[:, None]
    playing = right.any(1, keepdims=True)
    # Neighbouring frames say much the same, so a third of them will do.
    kept = (playing | ~unsure) & (heard.audible & (rng.random(len(time)) < 0.35))[:, None]

    away = np.abs(time[:, None] - [-1.0, *(note.start_s for note in notes)]).min(1)
    judged = (away < 0.015) | (away > 0.035)
    return (
        Examples(heard.pitch[kept], right[kept]),
        Examples(heard.onset[judged], away[judged] < 0.015),
    )


def of_notes(
    samples: Sequence[Sample], count: int, made_up: float, rng: Generator
) -> tuple[Examples, Examples]:
    """From `count` melodies, a share `made_up` of them on synthetic instruments."""
    log.info("Playing %d melodies on %d notes", count, len(samples))
    found = []
    for n in range(count):
        synthetic = rng.random() < made_up
        instrument = (
            instruments.synthesiser(rng) if synthetic else instruments.sampler(samples, rng)
        )
        sound, notes = melodies.perform(instrument, SECONDS, rng)
        if n % 25 == 24:  # the room's noise alone
            sound, notes = np.zeros(round(SECONDS * RATE), np.float32), []
        found.append(_labelled(rooms.recorded(sound, rng), notes, rng))
    pitches, onsets = zip(*found, strict=True)
    return joined(pitches), joined(onsets)


def of_singing(voices: Sequence[singing.Voice], count: int, rng: Generator) -> Examples:
    """For the onset network, from `count` songs: a syllable is a new note, and a waver is not."""
    log.info("Singing %d melodies in %d voices", count, len(voices))
    songs = (singing.sing(voices[n % len(voices)], SECONDS, rng) for n in range(count))
    return joined([_labelled(rooms.recorded(song, rng), notes, rng)[1] for song, notes in songs])
