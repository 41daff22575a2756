"""Each sign has a long and a short value. The length of the bar tells which was meant."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

WHOLE, EIGHTH = 0, 3  # rows of signs
SHORT_COST = 1, 3, 6, 12  # by row: a 16th is likelier than a 32nd
FAR_FETCHED = 80
MOST_SIGNS = 64  # in a bar


class Written(NamedTuple):
    row: int
    dots: int
    rest: bool = False
    scale: Fraction = Fraction(1)  # of its length, in a triplet or another irregular group


def group_scale(count: int) -> Fraction:
    """Three notes take the time of two, two or four that of three, and five to seven of four."""
    return Fraction({2: 3, 3: 2, 4: 3}.get(count, 4), count)


def length(sign: Written, short: bool = False) -> Fraction:
    """In quarter notes."""
    plain = Fraction(4, 2**sign.row * (16 if short else 1))
    return plain * (2 - Fraction(1, 2**sign.dots)) * sign.scale


def _readings(signs: Sequence[Written]) -> Iterator[tuple[int, list[Fraction]]]:
    """A cost, and the lengths of the first sign or of the group that it leads."""
    first = signs[0]
    yield 0, [length(first)]
    yield 2 * SHORT_COST[first.row], [length(first, True)]
    # In a group of short notes only the first shows its value. The rest are written as eighths.
    if first.row != EIGHTH and not first.dots:
        for count, sign in enumerate(signs[1:8], 2):
            if sign != first._replace(row=EIGHTH, rest=False):
                break
            if count > 2:
                yield 2 * SHORT_COST[first.row] + 1, [length(first, True)] * count


def resolve(signs: Sequence[Written], bar: Fraction, pickup: bool) -> list[Fraction]:
    """The likeliest lengths that fill the bar, or else that fit in it. A pickup never fills it."""
    best: list[dict[Fraction, tuple[int, list[Fraction]]]] = [{} for _ in range(len(signs) + 1)]
    best[0][Fraction(0)] = 0, []
    for n in range(len(signs) if len(signs) <= MOST_SIGNS else 0):
        readings = list(_readings(signs[n:]))
        for time, (cost, lengths) in best[n].items():
            for extra, more in readings:
                span = sum(more, Fraction(0))
                if time + span > bar:
                    continue
                # A group should be a beat or a part of one, but not every writer keeps to that.
                odd = 3 * bool(len(more) > 1 and time % span)
                found, reached = (cost + extra + odd, lengths + more), best[n + len(more)]
                reached[time + span] = min(
                    found, reached.get(time + span, found), key=lambda f: f[0]
                )
    full = best[-1].pop(bar, None)
    # Filling a bar by way of 64ths is less likely than that the bar is short.
    short = min((cost for cost, _ in best[-1].values()), default=math.inf)
    if full and not (pickup and best[-1]) and full[0] <= short + FAR_FETCHED:
        return full[1]
    return min(best[-1].values())[1] if best[-1] else [length(sign) for sign in signs]
