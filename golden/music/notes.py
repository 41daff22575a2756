"""From sound to notes: the networks score candidates and onsets, and the best path joins them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pulsear.golden.kernel import kernel
from pulsear.golden.music import onsets, pitch, sung, vibrato
from pulsear.golden.music.frames import (
    FRAME_RATE,
    RATE,
    SILENCE,
    decibels,
    frames,
    hann,
    in_pieces,
)
from pulsear.golden.music.network import Network
from pulsear.golden.music.pitch import CANDIDATES, GRID, HIGHEST, LOWEST

NEARBY = 8 * FRAME_RATE  # frames among which a level is compared
RANGE = 55.0  # dB below a file's loudest frame, where silence begins
STATES = np.arange(round(GRID[0]), round(GRID[-1]) + 1)  # MIDI numbers; one more state is silence
LEAD = 10  # frames of silence put first, so that a note on the first sample has an onset

# The path's scores, in log-odds.
WORST, BEST = -5.0, 3.0  # of one frame
ENTRY = 14.0  # the cost of a new note, less its onset's score
HARMONIC = 0, 12, 19, 24  # semitones
BLIP = 5  # frames; no note is as short
REPEAT = 2.5  # the onset score that starts the same note again
CALM = 3.0  # is taken from the onset scores during a vibrato
AGREED = 0.6  # how well, from 0 to 1, the pitches must agree on a tuning for it to be used in full
SHORTEST = 8  # frames of a repeated note
ECHO, LAG = 12, 3  # frames before a turn of the path to seek its attack; how late a start may be
SPEAKS, SLOWEST = 8.0, 2  # dB under its peak at which a note starts; the most frames that takes


class Note(NamedTuple):
    start_s: float
    end_s: float
    midi: int


class Heard(NamedTuple):
    """A row for each frame, the first LEAD of them before the sound."""

    midi: NDArray[np.float32]
    pitch: NDArray[np.float32]  # the features of each candidate
    onset: NDArray[np.float32]
    audible: NDArray[np.bool_]

    @property
    def level(self) -> NDArray[np.float32]:
        return self.onset[:, 0]


def hear(sound: NDArray[np.float32]) -> Heard:
    long = frames(np.pad(sound - sound.mean(), (LEAD * RATE // FRAME_RATE, 0)), pitch.WINDOW)
    short = long[:, (pitch.WINDOW - onsets.WINDOW) // 2 :][:, : onsets.WINDOW]
    window = hann(onsets.WINDOW)
    level = in_pieces(lambda part: decibels(4 * (short[part] * window).var(1)), len(short), 0)
    loudest = ndimage.maximum_filter1d(level, NEARBY)

    def describe(part: slice) -> NDArray:
        found = pitch.candidates(long[part], np.maximum(level - loudest, -onsets.DEPTH)[part])
        starts = onsets.features(short[part], loudest[part], found)
        return np.hstack([found.midi, starts, found.features.reshape(len(starts), -1)])

    rows = in_pieces(describe, len(level), onsets.REACH)
    midi, starts, features = np.hsplit(rows, [CANDIDATES, CANDIDATES + onsets.FEATURES])
    audible = level > max(SILENCE, level.max() - RANGE)
    return Heard(midi, features.reshape(*midi.shape, -1), starts, audible)


def tuning(midi: NDArray, scores: NDArray) -> float:
    """How far the sure candidates lie from A440's semitones.

    Few notes are trusted less, and so are notes that disagree, as a singer's may.
    """
    sure = midi[scores > 1]
    mean = np.exp(2j * np.pi * sure).sum() / max(1, len(sure))
    trust = min(1.0, len(sure) / (3 * FRAME_RATE)) * min(1.0, abs(mean) / AGREED)
    return float(np.angle(mean) / (2 * np.pi) * trust)


@kernel
def best_path(midi: NDArray, scores: NDArray, entry: NDArray, states: NDArray) -> NDArray:
    """Viterbi's search. Silence, state -1, scores 0; entering a note on frame t adds entry[t]."""
    count, silence = len(midi), len(states)
    total = np.full(silence + 1, -np.inf)
    total[silence] = 0.0
    entered, leader = np.zeros((count, silence + 1), np.bool_), np.zeros(count, np.int64)
    for t in range(count):
        leader[t] = total.argmax()
        best = total[leader[t]]
        for s in range(silence + 1):
            cost, score = 0.0, 0.0
            if s < silence:
                cost, score = entry[t], WORST
                for c in range(midi.shape[1]):
                    # Vibrato may stray past the next semitone's border without leaving the note.
                    stray = max(0.0, abs(midi[t, c] - states[s]) - 0.35)
                    score = max(score, min(scores[t, c], BEST) - 8 * stray)
            entered[t, s] = best + cost > total[s]
            total[s] = max(total[s], best + cost) + score
    path, s = np.empty(count, np.int64), int(total.argmax())
    for t in range(count - 1, -1, -1):
        path[t] = states[s] if s < silence else -1
        if entered[t, s]:
            s = leader[t]
    return path


def _spans(path: NDArray, onset: NDArray) -> list[sung.Span]:
    """Start, end and MIDI number of each note: the path's runs, cut where a note repeats."""
    peaks = (onset == ndimage.maximum_filter1d(onset, 2 * SHORTEST - 1)) & (onset > REPEAT)
    spans: list[list[int]] = []
    for start, end in pairwise(np.flatnonzero(np.diff(path, prepend=-2, append=-2)).tolist()):
        if (midi := int(path[start])) < 0:
            continue
        # In a room the last note rings on, and the path turns some time after the attack.
        first = min(start, max(start - ECHO, spans[-1][0] + SHORTEST if spans else 0))
        attack = first + int(onset[first : start + 4].argmax())
        cuts = [min(start, attack + LAG) if onset[attack] > 0 else start]
        if spans and start - spans[-1][1] < 30 and onset[attack] < 0:
            # With no attack it is the last note still: back from a lull, or heard by a harmonic.
            began, ended, before = spans[-1]
            if abs(before - midi) in HARMONIC:
                cuts, midi = [began], before if ended - began > end - start else midi
                spans.pop()
        if spans:
            spans[-1][1] = min(spans[-1][1], cuts[0])
        again = start + SHORTEST + np.flatnonzero(peaks[start:end][SHORTEST:-SHORTEST])
        spans += [[a, b, midi] for a, b in pairwise([*cuts, *again.tolist(), end])]
    return [(start, end, midi) for start, end, midi in spans]


def _spoken(level: NDArray) -> int:
    """The frames that a note takes to speak: a slow attack is heard to start late."""
    return min(SLOWEST, int(np.argmax(level > level[: 2 * SHORTEST].max() - SPEAKS)))


def decode(heard: Heard, scores: NDArray, onset: NDArray) -> list[Note]:
    """The notes that the networks' outputs imply, whether or not they are in range."""
    scores = np.where(heard.audible[:, None], scores, np.float32(WORST))

    def path(midi: NDArray, onset: NDArray, entry: float) -> NDArray:
        return best_path(midi, scores, onset.clip(-6, 4) - np.float32(entry), STATES)

    # A first path, which turns easily, follows the pitch. The second sees it without its vibrato.
    contour = sung.contour(heard.midi, scores, path(heard.midi, onset, ENTRY / 2))
    steady, wavers = vibrato.steadied(contour, onset)
    midi = heard.midi + np.nan_to_num(steady - contour)[:, None]
    onset, sharp = onset - np.float32(CALM) * wavers, np.float32(tuning(midi, scores))
    spans = _spans(path(midi - sharp, onset, ENTRY), onset)
    found = []
    for start, end, number in sung.mended(spans, steady - sharp, onset):
        first = max(LEAD, start + _spoken(heard.level[start:end]))
        if first < end and end - start > BLIP:
            found.append(Note((first - LEAD) / FRAME_RATE, (end - LEAD) / FRAME_RATE, number))
    return found


def transcribe(sound: NDArray[np.float32], pitches: Network, starts: Network) -> list[Note]:
    heard = hear(sound)
    return decode(heard, pitches(heard.pitch), starts(heard.onset))


def in_range(note: Note) -> bool:
    return LOWEST <= note.midi <= HIGHEST
