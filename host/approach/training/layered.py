"""Training a model that has layers."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from pulsear.golden.approach.detector import comparisons
from pulsear.golden.approach.layers import LayersDesign
from pulsear.golden.approach.model import Class, Model
from pulsear.golden.approach.params import Design
from pulsear.golden.chain import Chain
from pulsear.golden.leaky import BITS
from pulsear.golden.params import require
from pulsear.host.approach.labels import MOTIONS, OTHER, Clip
from pulsear.host.approach.training.batches import Batches
from pulsear.host.approach.training.descent import descend
from pulsear.host.approach.training.material import Listener, Piece, gather
from pulsear.host.approach.training.mixer import Mixer
from pulsear.host.approach.training.network import Network
from pulsear.host.approach.training.start import extended

UPDATES, FURTHER_UPDATES = 3000, 400  # from scratch, and from a trained model

log = logging.getLogger(__name__)


def positions(design: Design, counts: NDArray[np.int16]) -> NDArray[np.uint8]:
    return Chain(comparisons(design))(counts >> BITS - design.pulses.bits)


def scenes_for(updates: int) -> int:
    """How many to generate for each source."""
    return min(800, updates // 8 + 2)


def learn(model: Model, pieces: Sequence[Piece], updates: int, seed: int, kept: int = 0) -> Model:
    """Train on scenes mixed from `pieces`. With `kept` classes, only the later ones learn."""
    design = model.design
    assert isinstance(design.network, LayersDesign)
    network = Network(design.network, model.weights)
    mixer = Mixer(Listener(model.params, design), pieces, model.classes)
    with threadpool_limits(1):  # the matrices are small, and the other cores are mixing
        descend(network, Batches(mixer, partial(positions, design), updates, seed), kept)
    return replace(model, weights={**model.weights, **network.weights()})


def fit(start: Model, clips: Sequence[Clip], updates: int, seed: int) -> Model:
    """Train `start` further, on every motion of the clips' sources.

    If the clips add sources to a trained model, only their read-out learns: nothing is forgotten.
    """
    known, labelled = {c.source for c in start.classes}, {clip.source for clip in clips}
    new = sorted(labelled - known - {OTHER})
    lacking = sorted({OTHER, *known} - labelled) if known else []
    require(
        new or not lacking,
        f"the labels add no source, and retraining needs clips of {', '.join(lacking)}",
    )
    moving = {c.source for c in clips if c.closest_s is not None or c.motion in MOTIONS[:2]}
    # A read-out that had to learn motion from generated passes alone would give false warnings.
    motions = {s: MOTIONS if s in moving or not known else MOTIONS[2:] for s in new}
    model = extended(start, [Class(source, motion) for source in new for motion in motions[source]])
    kept = len(start.classes) if new else 0
    if kept:
        log.info("Adding %s; the model's other weights stay as they are", ", ".join(new))
    if OTHER not in labelled:
        log.warning("No clip is labelled other, so expect false events; add some with --other")
    ear = Listener(model.params, model.design)
    pieces = gather(ear, clips, known | labelled, scenes_for(updates), seed)
    if kept:  # a read-out alone cannot tell a bell or a horn from the tunes, and would stay silent
        pieces = [p for p in pieces if (p.origin, p.kind) != ("generated", "music")]
    silent = set(new) - {piece.source for piece in pieces if piece.origin != "generated"}
    require(not silent, f"the clips of {', '.join(sorted(silent))} are silent, or under 0.2 s")
    return learn(model, pieces, updates, seed, kept)
