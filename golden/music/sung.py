"""What a voice does that the best path does not expect: it slides, and it misses the semitones."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

Span = tuple[int, int, int]  # a note's first frame, the frame after its last, and its MIDI number

NEAR = 1.7  # semitones from the path within which a candidate is the same sound
GAP = 9  # frames; the path may lose a swinging pitch for fewer than this
BREATH = 6  # frames after a note in which any silence means that it ends a phrase
ATTACK = 1.0  # the onset score that keeps two notes apart, whatever their pitches do
SAME, FARTHEST = 0.7, 3.5  # semitones: notes this close are one, and no slide is longer
SLIDE_FRAMES, SLIDE_SEMITONES = 16, 0.25  # a slide's longest time, and its halves' least difference


def contour(midi: NDArray, scores: NDArray, path: NDArray) -> NDArray[np.float32]:
    """The pitch of the best candidate near the path on each frame, or NaN in silence."""
    near = np.where(np.abs(midi - path[:, None]) < NEAR, scores, -np.inf)
    known = np.flatnonzero((path >= 0) & np.isfinite(near.max(1)))
    found = np.full(len(path), np.nan, np.float32)
    if len(known):
        sounding = np.flatnonzero(ndimage.binary_closing(path >= 0, np.ones(GAP)) | (path >= 0))
        found[sounding] = np.interp(sounding, known, midi[known, near[known].argmax(1)])
    return found


def _centre(pitch: NDArray) -> float:
    known = pitch[np.isfinite(pitch)]
    return float(np.median(known)) if len(known) else np.nan


def _slides(pitch: NDArray, way: float) -> bool:
    """Whether a short stretch is on its way up, or down, and not held."""
    half = len(pitch) // 2
    moved = _centre(pitch[half:-1]) - _centre(pitch[1 : half + 1])
    return len(pitch) <= SLIDE_FRAMES and np.sign(way) * moved > SLIDE_SEMITONES


def _as_one(before: Span, after: Span, pitch: NDArray) -> int | None:
    """The MIDI number of two touching notes, if they are really one."""
    first, second = (pitch[start:end] for start, end, _ in (before, after))
    step = _centre(second) - _centre(first)
    if abs(step) < SAME:  # it lies between two semitones
        return before[2] if len(first) > len(second) else after[2]
    if abs(step) < FARTHEST and len(first) < len(second) and _slides(first, step):  # a scoop
        return after[2]
    ends_phrase = np.isfinite(pitch[after[1] :][:BREATH]).sum() < BREATH
    if abs(step) < FARTHEST and ends_phrase and _slides(second, step):  # a fall
        return before[2]
    return None


def mended(spans: list[Span], pitch: NDArray, onset: NDArray) -> list[Span]:
    """Join each slide to its note, and name each note by the semitone nearest to its centre."""
    joined: list[Span] = []
    for start, end, midi in spans:
        touches = joined and start - joined[-1][1] <= 2
        slurred = touches and onset[max(0, start - 4) : start + 3].max() < ATTACK
        if slurred and (number := _as_one(joined[-1], (start, end, midi), pitch)) is not None:
            joined[-1] = joined[-1][0], end, number
        else:
            joined.append((start, end, midi))
    centres = (_centre(pitch[start:end]) for start, end, _ in joined)
    return [
        (start, end, round(centre) if abs(centre - midi) < 1 else midi)
        for (start, end, midi), centre in zip(joined, centres, strict=True)
    ]
