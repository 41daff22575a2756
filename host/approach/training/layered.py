"""Training a model that has layers."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from pulsear.golden.approach.model import Model, Motion
from pulsear.golden.chain import Chain
from pulsear.golden.leaky import BITS
from pulsear.golden.params import require
from pulsear.host.approach.labels import HORN, MOTIONS, OTHER, Clip
from pulsear.host.approach.training.batches import Batches, Features
from pulsear.host.approach.training.descent import descend
from pulsear.host.approach.training.groups import groups_of
from pulsear.host.approach.training.material import BandMeter, Piece, gather
from pulsear.host.approach.training.mixer import Mixer
from pulsear.host.approach.training.network import Network
from pulsear.host.approach.training.start import extended

UPDATES, FURTHER_UPDATES = 6000, 800  # from scratch, and from a trained model

log = logging.getLogger(__name__)


def comparisons(model: Model) -> Features:
    """From a scene's counts, which fill a trace, to its LSO positions."""
    graph, spare_bits = model.design.comparisons, BITS - model.design.pulses.bits
    return lambda counts: Chain(graph)(counts >> spare_bits)


def scenes_for(updates: int) -> int:
    """How many to generate for each source."""
    return min(700, updates // 16 + 2)


def learn(
    model: Model, pieces: Sequence[Piece], updates: int, seed: int, only: Sequence[str] = ()
) -> Model:
    """Train on scenes mixed from `pieces`: every weight, or `only` the read-out of some sources."""
    sources = only or list(dict.fromkeys(c.source for c in model.classes))
    groups = list(groups_of(model, sources))
    network = Network(model.design.drive, model.weights, np.concatenate([g.rows for g in groups]))
    mixer = Mixer(BandMeter(model.params, model.design), pieces, sources)
    with threadpool_limits(1):  # sums then come in one order, whatever the machine's cores
        descend(network, Batches(mixer, comparisons(model), updates, seed), groups, not only)
    return replace(model, weights=network.weights())


def _motions(source: str, clips: Sequence[Clip], from_scratch: bool) -> Sequence[Motion]:
    its = [clip for clip in clips if clip.source == source]
    moves = any(clip.closest_s is not None or clip.motion in MOTIONS[:2] for clip in its)
    # A read-out that had to learn motion from generated passes alone would give false warnings,
    # and a horn is over before it has moved.
    return MOTIONS if moves or (from_scratch and source != HORN) else MOTIONS[2:]


def fit(start: Model, clips: Sequence[Clip], updates: int, seed: int) -> Model:
    """Train `start` further, with a group for each of the clips' sources.

    If the clips add sources to a trained model, only their read-out learns: nothing is forgotten.
    """
    known, labelled = {c.source for c in start.classes}, {clip.source for clip in clips}
    new = sorted(labelled - known - {OTHER})
    lacking = sorted({OTHER, *known} - labelled) if known else []
    require(
        new or not lacking,
        f"the labels add no source, and retraining needs clips of {', '.join(lacking)}",
    )
    model = extended(start, {source: _motions(source, clips, not known) for source in new})
    added = new if known else []
    if added:
        log.info("Adding %s; the model's other weights stay as they are", ", ".join(added))
    if OTHER not in labelled:
        log.warning("No clip is labelled other, so expect false events; add some with --other")
    ear = BandMeter(model.params, model.design)
    pieces = gather(ear, clips, known | labelled, scenes_for(updates), seed)
    if added:  # a read-out alone cannot tell a bell from the tunes, and would stay silent
        pieces = [p for p in pieces if (p.origin, p.kind) != ("generated", "music")]
    silent = set(new) - {piece.source for piece in pieces if piece.origin != "generated"}
    require(not silent, f"the clips of {', '.join(sorted(silent))} are silent, or under 0.2 s")
    return learn(model, pieces, updates, seed, added)
