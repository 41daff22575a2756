"""The street model's alert pin with two microphones: real clips, in simulated directions.

    python benchmarks/street_pair.py LABELS... [--model FILE] [--spacing METRES] [--only PART ...]

The sounds are moved as waveforms, so these scenes share no code with training's. Each is heard
from a reset, with as much echo as direct sound give or take 3 dB. Prints one JSON line a score.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from street import BACKGROUNDS, RATE, brief, hear
from street_busy import MASKERS, Scene, Span, Streets, added, eased, print_scores, unit

from pulsear import api
from pulsear.golden.approach.model import Model
from pulsear.host import audio
from pulsear.host.approach import labels, scoring, trial
from pulsear.host.approach.alerts import Pin
from pulsear.host.approach.label_tables import Row
from pulsear.host.approach.labels import OTHER, VEHICLE, Clip
from pulsear.host.approach.outcome import NOTICE_SECONDS, WRONG_WAY_SECONDS
from pulsear.host.approach.scenes.motion import Track
from pulsear.host.approach.scenes.pair import Pair, angles
from pulsear.host.approach.scenes.rides import Ride
from pulsear.host.approach.scenes.signals import Wave, looped

LONGEST_SECONDS = 8  # of another sound


class PairedStreets(Streets):
    def __init__(self, clips: Sequence[Clip], spacing: float) -> None:
        super().__init__(clips)
        self.spacing = spacing

    def _from(self, sound: Wave, angle: Wave | float) -> Wave:
        pair = Pair(self.spacing, self.rng.uniform(-3, 3), self.rng.uniform(-3, 3))
        return unit(pair.hear(self.rng, sound, RATE, angle))

    def _standing(self, sound: Wave) -> Wave:
        return self._from(sound, np.arccos(self.rng.uniform(-1, 1)))

    def _along(self, sound: Wave, track: Track, from_behind: bool) -> Wave:
        return self._from(sound, angles(track, np.arange(len(sound)) / RATE, from_behind))

    def _passing(self, clip: Clip, from_behind: bool) -> Wave:
        track = Track(self.rng.uniform(7, 18), self.rng.uniform(1.5, 6), clip.closest_s or 0)
        return self._along(self._sound(clip), track, from_behind)

    def vehicles(self) -> Iterator[Scene]:
        for clip in self.passes:
            closest = clip.closest_s or 0
            due = closest - NOTICE_SECONDS
            behind, ahead = ([Span(VEHICLE, 0, due, side)] for side in ("behind", "ahead"))
            late = [Span(VEHICLE, *(closest + s for s in WRONG_WAY_SECONDS))]
            yield (
                self._passing(clip, False),
                {
                    "oncoming": ahead,
                    "oncoming: taken for behind": behind,
                    "oncoming: wrong way": late,
                },
            )
            sound = self._passing(clip, True)
            yield sound, {"vehicle behind": behind, "vehicle behind: wrong way": late}
            winds = [
                unit(looped(self._any(self._of(OTHER, *MASKERS["wind"])), len(sound), RATE))
                for _ in range(2)
            ]
            yield sound + np.stack(winds, 1), {"vehicle behind, in wind": behind}
            talk = looped(self._any(self._of(OTHER, "speech")), len(sound), RATE)
            yield sound + self._standing(talk), {"vehicle behind, in speech": behind}

    def queues(self) -> Iterator[Scene]:
        cars = [clip for clip in self.passes if clip.kind == "car"]
        firsts = {
            "as one comes the other way": (False, 0),
            "2 s after an oncoming one": (False, 2),
            "2 s after another": (True, 2),
        }
        for name, (from_behind, gap) in firsts.items():
            for second in cars * 2:
                rest = [car for car in cars if car != second]
                first = rest[self.rng.integers(len(rest))]
                delay = (first.closest_s or 0) + gap - (second.closest_s or 0)
                a, b = eased(self._passing(first, from_behind)), eased(self._passing(second, True))
                sound = added(a, b, delay) if delay >= 0 else added(b, a, -delay)
                closest = (second.closest_s or 0) + max(delay, 0)
                due = closest - NOTICE_SECONDS
                warned = [Span(VEHICLE, due, due + 1e-3, "behind")]
                late = [Span(VEHICLE, *(closest + s for s in WRONG_WAY_SECONDS))]
                yield sound, {f"car behind, {name}": warned, "two cars: wrong way": late}

    def others(self) -> Iterator[Scene]:
        for clip in self._of(OTHER)[1::2]:
            sound = self._sound(clip)[: LONGEST_SECONDS * RATE]
            yield self._standing(sound), {"other sound, standing: false alert": [Span()]}
            ridden = self._along(sound, Track(5, 5, 3), False)
            yield ridden, {"other sound, ridden past: false alert": [Span()]}

    def sirens(self) -> Iterator[Scene]:
        """The same mixtures as for one microphone, from one direction, and so for `horns`."""
        return ((self._standing(sound), checks) for sound, checks in super().sirens())

    def horns(self) -> Iterator[Scene]:
        return ((self._standing(sound), checks) for sound, checks in super().horns())


def rides(model: Model, clips: Sequence[Clip], spacing: float) -> None:
    """Two-way traffic for a rider who turns, and goes past the sources of the background."""
    beds = [audio.read(clip.path, RATE) for clip in clips if clip.kind in BACKGROUNDS]
    for name, minutes, per_minute in ("town", 10, 6), ("main road", 5, 15):
        ride = Ride(minutes, per_minute, seed=4, pair=Pair(spacing))
        events = hear(model, ride.render(RATE, beds[::-5]))
        rows = [
            Row("", Path(), VEHICLE, (track.closest_s, track.closest_s), side=side)
            for track, side in zip(ride.tracks(), ride.sides(), strict=True)
        ]
        judged = trial.judge(labels.from_rows(rows), 60 * minutes, events, Pin.of_model(model))
        print(json.dumps({name: brief(scoring.scores(judged))}), flush=True)


PARTS = "vehicles", "queues", "others", "sirens", "horns", "rides"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", nargs="+")
    parser.add_argument("--model", default="street")
    parser.add_argument("--spacing", type=float, default=0.12)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    paired = api.load_model(arguments.model, {"pair.spacing": arguments.spacing})
    streets = PairedStreets(labels.read(arguments.labels), arguments.spacing)
    for part in arguments.only:
        if part == "rides":
            rides(paired, streets.clips, arguments.spacing)
        else:
            print_scores(paired, getattr(streets, part)())
