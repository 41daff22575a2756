"""Long rides: cars alone and in queues, over a background, riding wind and distant traffic."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator, default_rng

from pulsear.host.approach.scenes import noises, sources
from pulsear.host.approach.scenes.motion import Track, move
from pulsear.host.approach.scenes.signals import Wave, at_level, looped

STRETCH_SECONDS = 60  # of one background
JOIN_SECONDS = 2
PASS_SECONDS = 15  # that a car is rendered for, on each side of its closest point
HEADWAY_SECONDS = 1.5  # the least time between two cars
REFERENCE_METRES = 7.5  # at which a vehicle's noise is stated


def arrivals(rng: Generator, seconds: float, per_minute: float, closest: float) -> list[float]:
    """When vehicles pass, in s. None follows within `closest` s, and queues form by chance."""
    spare = max(60 / per_minute - closest, 0)
    times = [rng.uniform(0, closest + spare)]
    while times[-1] < seconds:
        times.append(times[-1] + closest + rng.gamma(1.5, spare / 1.5))
    return times[:-1]


@dataclass(frozen=True)
class Ride:
    """Levels are in dB(A). The defaults are a town street, heard through a foam windshield."""

    minutes: int = 60
    per_minute: float = 6.0  # cars; a quiet lane has 1, and a main road 15
    speed: float = 50 / 3.6  # of the cars relative to the microphone, in m/s
    car: float = 70.0  # at REFERENCE_METRES; each car differs by up to 3 dB
    background: float = 50.0
    wind: float = 50.0
    traffic: float = 45.0
    seed: int = 0

    def tracks(self) -> list[Track]:
        """The passes, with times from the start of the ride."""
        rng = default_rng((self.seed, 0))
        seconds = self.minutes * STRETCH_SECONDS - 2 * PASS_SECONDS
        return [
            Track(
                self.speed,
                distance=rng.uniform(1.5, 5),
                closest_s=PASS_SECONDS + time,
                height=rng.uniform(0.05, 0.4),
                ground=rng.uniform(0.3, 0.8),
            )
            for time in arrivals(rng, seconds, self.per_minute, HEADWAY_SECONDS)
        ]

    def _car(self, rng: Generator, rate: int, track: Track) -> Wave:
        sound = sources.vehicle(rng, 2 * PASS_SECONDS * rate, rate, track.speed)
        sound = at_level(sound, rate, self.car + rng.uniform(-3, 3))
        # The stated level includes the road's reflection.
        sound *= REFERENCE_METRES / track.distance / np.hypot(1, track.ground)
        edges = np.minimum(np.arange(len(sound)), np.arange(len(sound))[::-1]) / (3 * rate)
        return move(sound, rate, replace(track, closest_s=PASS_SECONDS)) * np.minimum(edges, 1)

    def render(self, rate: int, backgrounds: Sequence[Wave] = ()) -> Iterator[Wave]:
        """The ride, a minute at a time, over each of the recorded `backgrounds` in turn."""
        stretch, join = STRETCH_SECONDS * rate, JOIN_SECONDS * rate
        angle, tail = np.linspace(0, np.pi / 2, join), None
        tracks, cars = self.tracks(), np.zeros(stretch + 2 * PASS_SECONDS * rate)
        for n in range(self.minutes):
            rng, size = default_rng((self.seed, 1, n)), (stretch + join, rate)
            bed = (
                looped(backgrounds[n % len(backgrounds)], *size)
                if backgrounds
                else noises.hiss(rng, *size)
            )
            sound = at_level(bed, rate, self.background)
            sound += at_level(noises.wind(rng, *size), rate, self.wind)
            sound += at_level(noises.traffic(rng, *size), rate, self.traffic)
            if tail is not None:
                sound[:join] = sound[:join] * np.sin(angle) + tail * np.cos(angle)
            for track in tracks:
                at = round((track.closest_s - PASS_SECONDS) * rate) - n * stretch
                if 0 <= at < stretch:
                    car = self._car(rng, rate, track)
                    cars[at : at + len(car)] += car
            yield sound[:stretch] + cars[:stretch]
            tail, cars = sound[stretch:], np.pad(cars[stretch:], (0, stretch))
