"""Every block, and the whole core, against golden under cocotb."""

from functools import cache

import numpy as np

from pulsear.golden.soundscape import binarise, legion, som
from pulsear.golden.soundscape.listener import Listener as Golden
from pulsear.golden.soundscape.listener import words
from pulsear.hdl.soundscape.binarise import Binarise
from pulsear.hdl.soundscape.legion import Legion
from pulsear.hdl.soundscape.listener import Listener
from pulsear.hdl.soundscape.similarity import Similarity
from pulsear.hdl.soundscape.som import Som
from pulsear.hdl.soundscape.trigger import Trigger
from pulsear.sim.bench import check
from tests.soundscape.maps import THRESHOLDS, rough_vectors, untrained


@cache
def stages():
    model = untrained()
    block = words(rough_vectors(model))
    return model, block, Golden(model).trace(block)


def test_the_stimulus_starts_and_stops_learning_and_fires_legion():
    _, _, traced = stages()
    assert np.abs(np.diff(traced["match"][:, -1].astype(int))).sum() >= 3
    assert len(set(traced["match"][:, 4])) > 4
    assert 0.1 < traced["binarise"].mean() < 0.9
    assert (traced["legion"] & legion.OUT_ACTIVE).any()


def test_trigger_on_each_side_of_each_threshold():
    start, stop = THRESHOLDS.start, THRESHOLDS.stop
    least = [start, start + 1, stop + 1, stop, stop + 1, start + 255, 0, som.BEST - 1, stop - 255]
    learning = [0, 1, 1, 0, 0, 1, 0, 1, 0]
    sent = [[*d.to_bytes(4, "little"), 0, on] for d, on in zip(least, learning, strict=True)]
    check(Trigger(), np.array(least), np.array(sent), THRESHOLDS.image())


def test_som():
    model, block, traced = stages()
    check(Som(model.design.som), block, traced["som"], model.image(), "flat_out")


def test_similarity_over_its_whole_range():
    squared = np.unique(np.geomspace(1, som.BEST, 3000).astype(np.int32)) - 1
    squared[::7] |= som.BEST
    check(Similarity(), squared, binarise.similarity(squared))


def test_binarise():
    design = binarise.BinariseParams().design()
    similar = np.random.default_rng(0).integers(28_000, 1 << 15, (200, 9)).astype(np.int32)
    similar[:, 0] |= binarise.BEST_SIMILARITY
    check(Binarise(design), similar, binarise.Binarise(design)(similar))


def test_legion_on_the_narrowest_grid():
    design = untrained({"map.rows": 5, "map.columns": 3, "legion.steps": 90}).design.legion
    stimuli = (np.random.default_rng(0).random((10, 15)) < 0.6).astype(np.uint8).repeat(3, axis=0)
    check(Legion(design), stimuli, legion.Legion(design)(stimuli))


def test_whole_core():
    model, block, traced = stages()
    check(Listener(model.design), block, traced, model.image())
