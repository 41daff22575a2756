"""Stand-ins for the paper's recordings, so that its experiments run with no data."""

import numpy as np
from numpy.random import Generator
from scipy import signal

from pulsear.golden.music.frames import RATE
from pulsear.host.audio import Sound
from pulsear.host.music import instruments, melodies, rooms
from pulsear.host.music.instruments import Sample, Timbre

TIMBRES = {
    "piano": Timbre(True, 1.2, 1, thin=90, vibrato=0, attack=0.003, lowest=36, highest=96),
    "violin": Timbre(False, 1.0, 1, thin=280, vibrato=0.2, attack=0.04, lowest=55, highest=96),
    "oboe": Timbre(False, 1.3, 1, thin=900, vibrato=0.05, attack=0.015, lowest=58, highest=91),
}
FORMANTS = (280, 850), (850, 2300), (2400, 3200)  # the range of each, in Hz


def notes(name: str, rng: Generator) -> list[Sample]:
    """Every note of one made-up instrument of that kind."""
    play, lowest, highest, _ = instruments.synthesiser(rng, TIMBRES[name])
    numbers = range(lowest, highest + 1)
    return [Sample(instruments.trimmed(play(n, 3 * RATE // 2)), n, name) for n in numbers]


def speech(seconds: float, rng: Generator) -> Sound:
    """Syllables: a hiss, then a gliding voice through three resonances, and sometimes a pause."""
    voice, parts = rng.uniform(95, 230), [np.zeros(1)]
    while sum(map(len, parts)) < seconds * RATE:
        count = round(rng.uniform(0.08, 0.25) * RATE)
        pitch = voice * np.exp(np.linspace(rng.normal(0, 0.15), rng.normal(0, 0.15), count))
        buzz = np.cumsum(pitch / RATE) % 1 - 0.5
        throat = (signal.iirpeak(rng.uniform(*band), 6, RATE) for band in FORMANTS)
        vowel = np.sum([signal.lfilter(*resonance, buzz) for resonance in throat], 0)
        hiss = np.diff(rng.standard_normal(round(rng.uniform(0.01, 0.1) * RATE)))
        pause = np.zeros(round(RATE * rng.choice([0.01, 0.04, 0.3], p=[0.5, 0.35, 0.15])))
        parts += [hiss * rng.uniform(0, 0.02), vowel * signal.windows.tukey(count), pause]
    return rooms.recorded(np.concatenate(parts, dtype=np.float32), rng)


def music(seconds: float, rng: Generator) -> Sound:
    """One to three made-up instruments, each with its own tune."""
    players = (instruments.synthesiser(rng) for _ in range(rng.integers(1, 4)))
    voices = [
        melodies.perform(player, seconds, rng)[0][: round(seconds * RATE)] for player in players
    ]
    return rooms.recorded(np.sum(voices, 0), rng)
