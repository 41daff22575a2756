"""What training minimises. Log-odds and allowed answers are (steps, lanes, 1 + classes)."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from pulsear.golden.approach.model import Class
from pulsear.host.approach.labels import MOTIONS, SIREN, VEHICLE

FAR = 60.0  # beyond any log-odds
HOLD = 7  # steps for which a class must lead to raise an event
FALSE_ALERT, MISS, WRONG_WAY, STANDING, INTRUSION = 0.7, 0.4, 0.2, 0.6, 4.0
URGENCY = 3.0  # weight of a step on which only a warning is right


def _best(logits: Tensor, among: Tensor) -> Tensor:
    return logits.masked_fill(~among, -FAR).amax(2)


def _peak(margin: Tensor, when: Tensor) -> Tensor:
    """Each lane's highest margin that lasts for HOLD steps, all of them within `when`."""
    return margin.masked_fill(~when, -HOLD * FAR).unfold(0, HOLD, 1).mean(2).amax(0)


def _worst(margin: Tensor, when: Tensor) -> Tensor:
    return functional.softplus(_peak(margin, when)).mean()


def loss(
    logits: Tensor, allowed: Tensor, classes: Sequence[Class], kept: int = 0
) -> tuple[Tensor, Tensor]:
    """Cross-entropy with terms for whole scenes, and each step's chance of a false siren.

    One wrong moment is a false alert and one right moment is a warning, so those terms look only
    at the worst and the best moment of a scene. Classes that come after `kept` trained ones have
    few examples, so they pay more for speaking out of turn, and for speaking over the others.
    """
    total = logits.logsumexp(2)
    right = logits.masked_fill(~allowed, -FAR).logsumexp(2)
    coming, going = (torch.tensor([False] + [c.motion == m for c in classes]) for m in MOTIONS[:2])
    urgent = ~(allowed & ~coming).any(2)
    value = ((total - right) * torch.where(urgent, URGENCY, 1.0)).mean()
    # CONP decides soonest when the winner is near its threshold, so hold the total near 0.
    value += 1e-3 * total.square().mean()

    alerts = torch.tensor([False] + [s != VEHICLE or m == "approaching" for s, m in classes])
    wrong = alerts & ~allowed & allowed[..., :1]
    if kept:
        added = torch.arange(len(alerts)) > kept
        wrong = added & ~(allowed & added).any(2, keepdim=True)
    margin = _best(logits, wrong) - _best(logits, ~wrong)
    value += (INTRUSION if kept else FALSE_ALERT) * _worst(margin, wrong.any(2))
    # Only these are worth dwelling on. Surf and gusts swell just as a car does, and a generated
    # chime may be just like a user's bell.
    sirens = wrong & torch.tensor([False] + [c.source == SIREN for c in classes])
    false_sirens = (_best(logits, sirens) - _best(logits, ~sirens)).detach().sigmoid()

    margin, not_coming = _best(logits, coming) - _best(logits, ~coming), ~(allowed & coming).any(2)
    value += WRONG_WAY * _worst(margin, not_coming & (allowed & going).any(2))
    idling = torch.tensor([False] + [c == (VEHICLE, "steady") for c in classes])
    value += STANDING * _worst(
        margin, ~(allowed & (coming | going)).any(2) & (allowed & idling).any(2)
    )

    for source in dict.fromkeys(s for s, _ in classes):
        wanted = alerts & torch.tensor([False] + [s == source for s, _ in classes])
        due = ~(allowed & ~wanted).any(2)
        peak = _peak(_best(logits, wanted) - _best(logits, ~wanted), due)
        value += MISS * (functional.softplus(-peak) * (peak > -FAR / 2)).mean()
    return value, false_sirens
