"""Holding clips back for validation."""

from collections import Counter
from collections.abc import Sequence

from numpy.random import default_rng

from pulsear.host.approach.labels import Clip


def split(clips: Sequence[Clip], share: float, seed: int) -> tuple[list[Clip], list[Clip]]:
    """Training and validation clips: whole groups, and about `share` of each kind.

    A group stays in training if a kind would otherwise lose more than half of its clips.
    """
    groups: dict[str, Counter[tuple[str, str]]] = {}
    for clip in clips:
        groups.setdefault(clip.group, Counter())[clip.source, clip.kind] += 1
    total = Counter((clip.source, clip.kind) for clip in clips)
    taken: Counter[tuple[str, str]] = Counter()
    held, names = set(), sorted(groups)
    for n in default_rng(seed).permutation(len(names)):
        group = groups[names[n]]
        if all(
            taken[kind] + count / 2 <= share * total[kind]
            and taken[kind] + count <= total[kind] / 2
            for kind, count in group.items()
        ):
            taken += group
            held.add(names[n])
    return [c for c in clips if c.group not in held], [c for c in clips if c.group in held]
