"""What the detector may say of a source on each step: a set of answers, as bits.

Labels seldom fix one answer. Nobody can tell the motion at the closest point, or hear a car that is
still far off, so training accepts every answer that the label does not contradict.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pulsear.golden.approach.model import Motion
from pulsear.host.approach.labels import MOTIONS
from pulsear.host.approach.scenes.motion import Track
from pulsear.host.approach.scenes.signals import Wave

Answers = NDArray[np.uint8]
APPROACHING, RECEDING, STEADY, NOTHING = 1, 2, 4, 8
ANY_MOTION = APPROACHING | RECEDING | STEADY


def bit(motion: Motion) -> int:
    return 1 << MOTIONS.index(motion)


def given(motion: Motion, steps: int) -> Answers:
    return np.full(steps, bit(motion), np.uint8)


def around_closest(since: Wave) -> Answers:
    """For a recorded pass, from the seconds since its closest point, which is only an estimate."""
    answers = [
        APPROACHING | STEADY | NOTHING,
        APPROACHING,
        ANY_MOTION,
        RECEDING,
        RECEDING | STEADY | NOTHING,
        ANY_MOTION | NOTHING,  # a long clip may hold another pass
    ]
    return np.array(answers, np.uint8)[np.searchsorted([-2.0, -0.45, 0.4, 2.0, 3.5], since)]


def along_track(track: Track, time: Wave, lasting: bool) -> Answers:
    """For a generated pass. A `lasting` source, such as a siren, matters even when far off."""
    path = track.path(np.append(time, time[-1] + 0.01))
    rise = -np.diff(20 * np.log10(path)) / np.diff(time, append=time[-1] + 0.01)  # dB a second
    since = time - track.closest_s
    far = STEADY | (0 if lasting else NOTHING)
    answers = np.where(since < 0, APPROACHING | far, RECEDING | far)
    answers[rise > 1.7] = APPROACHING
    answers[rise < -1.7] = RECEDING
    answers[(since > -0.3) & (since < 0.35)] = ANY_MOTION
    answers[(rise == 0) & (abs(since) > 1)] = STEADY
    return answers.astype(np.uint8)


def from_level(db: Wave, step_rate: float, trusted: bool) -> Answers:
    """For unknown motion. Where the level is `trusted`, a marked rise or fall settles it."""
    second = max(1, round(step_rate))
    # Recorders start with a moment of silence, and that is no approach.
    begun = int(np.argmax(db > np.median(db) - 15)) + second // 5
    db = db[np.maximum(np.arange(len(db)), min(begun, len(db) - 1))]
    db = ndimage.uniform_filter1d(ndimage.median_filter(db, second | 1, mode="nearest"), second)
    padded = np.pad(db, second, mode="edge")
    past, future = db - padded[: len(db)], padded[2 * second :] - db
    if np.ptp(db) < 3:
        return given("steady", len(db))
    answers = STEADY | APPROACHING * (past > -0.5) | RECEDING * (past < (0 if trusted else -5))
    if trusted:
        answers[(past < 1) & (future < 1)] &= ~APPROACHING
        answers[(past > 1.5) & (future > 1.5)] = APPROACHING
        answers[(past < -3) & (future < -1)] = RECEDING
        answers[db < db.max() - 10] |= NOTHING
    return answers.astype(np.uint8)
