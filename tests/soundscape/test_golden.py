"""The golden model against published values and the floating-point equations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulsear.golden.soundscape import bands, binarise, habituation, legion, loudness, som, training
from pulsear.golden.soundscape.features import ONE, SIZE, FeatureParams, Features
from pulsear.golden.soundscape.grid import Grid
from pulsear.golden.soundscape.model import Params
from pulsear.golden.soundscape.som import mark_best, words
from pulsear.host.soundscape import oldoni, scenes
from tests.soundscape import oracle
from tests.soundscape.maps import SMALL, THRESHOLDS, rough_vectors, untrained

seeds = st.integers(0, 1000).map(np.random.default_rng)
GRID = Grid(rows=10, columns=10)


def test_loudness_of_iso_532_1_test_signal_1():
    levels = [-60, -60, 78, 79, 89, 72, 80, 89, 75, 87, 85, 79, 86, 80]
    levels += [71, 70, 72, 71, 72, 74, 69, 65, 67, 77, 68, 58, 45, 30]
    total, specific = loudness.loudness(np.array([levels]))
    assert total[0] == pytest.approx(83.296, abs=0.01)
    assert specific.sum() / 10 == pytest.approx(83.296, rel=0.01)


@pytest.mark.parametrize(("db", "sone"), [(40, 1), (60, 4)])
def test_a_1_khz_tone_has_the_loudness_that_defines_the_sone(db, sone):
    tone = np.sqrt(2) * np.sin(2 * np.pi * 1000 * np.arange(48_000) / 48_000)
    total, _ = loudness.loudness(bands.levels(tone[None].astype(np.float32), db))
    assert total[0] == pytest.approx(sone, rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_masking_slopes(seed):
    core = np.append(np.exp(np.random.default_rng(seed).uniform(-5, 3.4, 20)), 0)
    specific = np.empty(240)
    loudness._masked(core, specific)
    assert specific == pytest.approx(oracle.masked(core), abs=0.02)


@given(st.lists(st.floats(-100, 200), min_size=28, max_size=28))
def test_loudness_of_any_levels_is_finite_and_grows(levels):
    (softer, louder), specific = loudness.loudness(np.array([levels]) + np.array([[0], [6]]))
    assert np.isfinite(specific).all() and specific.min() > -1e-9
    assert louder >= softer


@pytest.mark.parametrize("rate", [16_000, 44_100, 96_000])
def test_band_levels_of_a_tone_and_of_white_noise(rate):
    tone = 0.1 * np.sqrt(2) * np.sin(2 * np.pi * 251.3 * np.arange(rate) / rate + 1)
    levels = bands.levels(tone[None].astype(np.float32) + 0.5, 100)[0]  # with an offset
    assert levels[10] == pytest.approx(80, abs=0.05)
    assert np.delete(levels, [9, 10, 11]).max() < 50
    noise = np.random.default_rng(0).standard_normal((20, rate), np.float32)
    span = bands.carried_at(rate)[10:]
    power = bands.energy(bands.levels(noise, 100)).mean(axis=0)
    ideal = 100 + bands.decibels(bands.CENTRES * 0.2308 / (rate / 2))
    assert bands.decibels(power)[span] == pytest.approx(ideal[span], abs=0.35)


def test_weighting_curves_are_those_of_iec_61672():
    at = [bands.NOMINAL.index(hz) for hz in (25, 100, 1000, 2500, 12500)]
    assert bands.weighting("A")[at] == pytest.approx([-44.7, -19.1, 0, 1.3, -4.3], abs=0.06)
    assert bands.weighting("C")[at] == pytest.approx([-4.4, -0.3, 0, -0.3, -6.2], abs=0.06)


@given(seeds, st.integers(1, 19))
def test_features_in_any_split(rng, cut):
    levels, params = rng.uniform(0, 100, (20, 28)), FeatureParams()
    whole, stream = Features(params)(levels), Features(params)
    assert np.array_equal(np.concatenate([stream(levels[:cut]), stream(levels[cut:])]), whole)
    expected = oracle.features(loudness.cochleagram(levels), params)
    assert whole[-1] / ONE == pytest.approx(expected, abs=0.005)


def test_habituation_damps_what_varies_most_and_keeps_the_rest():
    rng = np.random.default_rng(0)
    usual, strange = np.linalg.qr(rng.normal(size=(SIZE, 2)))[0].T
    features = 5000 + rng.normal(0, 30, (3000, SIZE)) + rng.normal(0, 9000, (3000, 1)) * usual
    fitted = habituation.fit(features.astype(np.int16), 4)
    assert fitted(features.astype(np.int16)).std() == pytest.approx(habituation.SPREAD, rel=0.03)
    probes = fitted((fitted.centre + 3000 * np.array([usual, strange])).astype(np.int16))
    assert 20 * np.linalg.norm(probes[0]) < np.linalg.norm(probes[1])


def test_a_node_has_six_neighbours_but_at_the_edges():
    assert np.flatnonzero(GRID.neighbours()[11]).tolist() == [1, 2, 10, 12, 21, 22]
    assert np.flatnonzero(GRID.neighbours()[0]).tolist() == [1, 10]


@pytest.mark.parametrize("anchors", [True, False])
def test_dynamic_learning(anchors):
    model = untrained(SMALL | {"learning.anchors": anchors})
    model.weights[:] = np.random.default_rng(0).integers(-25, 25, model.weights.shape)  # no ties
    vectors, limits = rough_vectors(model)[:12], np.sqrt([THRESHOLDS.start, THRESHOLDS.stop])
    weights, found = oracle.dynamic_learning(
        model.weights, vectors, model.grid, model.params.learning, *limits
    )
    learner = som.Som(model.design.som, THRESHOLDS, model.weights)
    squared, learning = learner(vectors)
    assert squared.argmin(axis=1).tolist() == found[:, 0].tolist()
    assert np.sqrt(squared.min(axis=1)) == pytest.approx(found[:, 1], rel=0.01)
    assert learning.tolist() == found[:, 2].tolist() and 0 < learning.sum() < len(learning)
    assert np.abs(learner.weights - weights).max() < 3  # half a step of rounding for each update


def test_distances_by_matrix_product_are_exact_at_the_extremes():
    model = untrained()
    vectors = rough_vectors(model)
    exact = np.square(vectors[:, None].astype(np.int64) - model.weights).sum(axis=2)
    assert np.array_equal(som.squared_distances(vectors, model.weights), exact)
    assert exact.max() == SIZE * 255**2


@given(seeds)
def test_binarisation(rng):
    squared = (10 ** rng.uniform(3, 6) * rng.uniform(1, 1.6, (30, 12))).astype(np.int32)
    similar = binarise.similarity(mark_best(squared))
    stimulus = binarise.Binarise(binarise.BinariseParams().design())(similar)
    margins = oracle.margins(np.sqrt(squared), 0.92, 3)
    assert stimulus[margins > 1.02].all() and not stimulus[margins < 0.98].any()
    assert 0 < stimulus.mean() < 1


def test_legion_has_the_period_and_burst_of_its_equations():
    params, stimulus = legion.LegionParams(), GRID.spacing()[44] <= 3
    fixed = legion.Legion(params.design(GRID)).run(stimulus, 2400)
    exact = oracle.legion(GRID.neighbours(), stimulus, params, 600)

    def timing(active):
        edges = np.flatnonzero(np.diff(active[200:, 44]))
        return np.diff(edges[::2]).mean(), np.diff(edges)[::2].mean()

    assert timing(fixed) == pytest.approx(timing(exact), rel=0.1)
    assert not fixed[:, ~stimulus].any()


@given(seeds, st.integers(1, 4))
def test_legion_synchronises_each_region_and_separates_up_to_four(rng, count):
    found = oldoni.segregation(legion.LegionParams().design(GRID), oldoni.regions(GRID, count, rng))
    assert found.found and found.synchrony > 0.5 and found.alone > 0.85


def test_the_whole_map_is_one_group_and_no_stimulus_is_none():
    design = legion.LegionParams().design(GRID)
    assert set(legion.groups(design, np.ones(100))) == {1}
    assert set(legion.groups(design, np.zeros(100))) == {0}


@pytest.mark.parametrize(("name", "score"), [("coupling", "synchrony"), ("inhibition", "alone")])
def test_legion_needs_both_its_couplings(name, score):
    design = legion.LegionParams().changed({name: 0}).design(GRID)
    found = oldoni.segregation(design, GRID.spacing()[[11, 18, 81, 88]] <= 1)
    assert getattr(found, score) < 0.5


@given(st.integers(0, 17 * som.WORDS))
def test_the_chain_in_any_split(cut):
    model = untrained()
    block, split = words(rough_vectors(model)).ravel(), model.golden()
    parts = np.concatenate([split(block[:cut]), split(block[cut:])])
    assert np.array_equal(parts, model.golden()(block))


def test_a_map_unfolds_over_a_sheet():
    rng = np.random.default_rng(0)
    vectors = (rng.uniform(-1, 1, (4000, 2)) @ rng.normal(0, 20, (2, SIZE))).astype(np.int8)
    squared = som.squared_distances(vectors, training.organise(vectors, GRID, 0.4, rng))
    first, second = squared.argsort(axis=1)[:, :2].T
    assert GRID.neighbours()[first, second].mean() > 0.9
    # A lattice of 100 cells leaves a hundredth of a square's variance.
    assert squared.min(axis=1).mean() < 0.0125 * vectors.var(axis=0).sum()


def test_a_foreign_sound_in_the_training_input_stays_rare():
    levels, params = scenes.park(np.random.default_rng(0), 1500), Params()
    levels[700:712, 15:17] += 25
    features = Features(params.features)(levels)
    model = training.train(features, params, range(28))
    rare = (
        training.least_squared(model.habituation(features), model.weights) > model.thresholds.rare
    )
    assert rare[700:712].all() and rare.mean() < 0.05
