"""The Takagi-Sugeno network and its learning rules, against the paper's equations."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulsear.golden.chain import Chain
from pulsear.golden.errors import InputError
from pulsear.golden.music import fuzzy, learning, network
from pulsear.golden.music.fuzzy import Rules
from pulsear.golden.music.network import LOGIT, UNIT, Network
from tests.music.networks import random_network

seeds = st.integers(0, 10_000)


def oracle(rules, x, both=math.prod):
    """Layer by layer: memberships, strengths, normalisation, consequents, output."""
    strengths, consequents = [], []
    for centres, sharpness, weights, bias in zip(*rules, strict=True):
        memberships = [
            2 ** -((k * (v - c)) ** 2) for v, c, k in zip(x, centres, sharpness, strict=True)
        ]
        strengths.append(both(memberships))
        consequents.append(bias + sum(w * v for w, v in zip(weights, x, strict=True)))
    return sum(a / sum(strengths) * y for a, y in zip(strengths, consequents, strict=True))


def as_rules(net):
    return Rules(net.centres / UNIT, net.sharpness / UNIT, net.weights / LOGIT, net.biases / LOGIT)


@given(seeds, st.integers(1, 32), st.integers(1, 31))
def test_both_networks_follow_the_equations(seed, count, inputs):
    rng = np.random.default_rng(seed)
    net = random_network(rng, count, inputs, sharpest=16, heaviest=200)
    rules, x = as_rules(net), rng.integers(-100, 100, (5, inputs)) / UNIT
    wanted = np.array([oracle(rules, row) for row in x])
    assert rules(x) == pytest.approx(wanted, abs=1e-6)
    # A strength is off by at most 4.4%, the step of its table.
    bound = 0.02 * np.ptp(rules.consequents(x), axis=1) + 2 / LOGIT
    assert (np.abs(net(x) - wanted) <= bound).all()


@given(seeds, st.lists(st.integers(0, 400), max_size=6))
def test_any_split_of_the_words_gives_the_same_bits(seed, cuts):
    rng = np.random.default_rng(seed)
    net = random_network(rng, 5, 9)
    words, table = net.records(rng.normal(size=(40, 9))).ravel(), network.table([net])
    chain = Chain(network.GRAPH, table)
    parts = [chain(part) for part in np.split(words, sorted(cuts))]
    assert np.array_equal(np.concatenate(parts), Chain(network.GRAPH, table)(words))


def test_far_from_every_rule_the_nearest_decides():
    rules = Rules(
        np.array([[-3.0], [-2.0]]), np.full((2, 1), 3.9), np.zeros((2, 1)), np.array([-5.0, 7.0])
    )
    assert Network.of(rules, np.zeros(1), np.ones(1))(np.array([[1e9]])) == [7]


def test_the_printed_network_takes_a_minimum_and_a_squared_error():
    rng = np.random.default_rng(0)
    rules, x = as_rules(random_network(rng, 3, 4, sharpest=16)), rng.normal(size=(5, 4))
    assert rules(x, fuzzy.PRINTED) == pytest.approx([oracle(rules, row, min) for row in x])
    assert fuzzy.error(np.array([1.0, -4]), np.array([1, 0]), fuzzy.PRINTED) == 3**2 / 2 / 2


@pytest.mark.parametrize("form", [fuzzy.Form(a, b) for a in (False, True) for b in (False, True)])
def test_the_gradient_is_the_slope_of_the_error(form):
    rng = np.random.default_rng(0)
    rules = as_rules(random_network(rng, 3, 4, sharpest=16, heaviest=300))
    x, wanted = rng.normal(size=(50, 4)), rng.random(50).round()
    for name, slope in rules.gradient(x, wanted, form)._asdict().items():
        step = 1e-6 * rng.normal(size=slope.shape)
        moved = rules._replace(**{name: getattr(rules, name) + step})
        after, before = (fuzzy.error(each(x, form), wanted, form) for each in (moved, rules))
        assert after - before == pytest.approx((slope * step).sum(), rel=1e-3)


def test_the_genetic_algorithm_finds_the_bottom_of_a_bowl():
    bottom = np.array([2.0, -1.0, 0.5, 3.0])
    found = learning.evolve(
        lambda g: ((g - bottom) ** 2).sum(1), np.zeros(4), 100, np.random.default_rng(0)
    )
    assert found == pytest.approx(bottom, abs=0.02)


def quadrants(rng):
    """No single line parts these."""
    x = rng.normal(size=(400, 2))
    return x, (x.prod(1) > 0).astype(float)


def test_tuning_moves_only_the_memberships_and_lowers_the_error():
    x, wanted = quadrants(np.random.default_rng(0))
    centres = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]]) + 0.7
    before = Rules(centres, np.full((4, 2), 0.4), np.zeros((4, 2)), np.array([3.0, 3, -3, -3]))
    after = learning.tune_memberships(before, x, wanted, 60)
    assert fuzzy.error(after(x), wanted) < 0.5 * fuzzy.error(before(x), wanted)
    assert np.array_equal(after.biases, before.biases)


@pytest.mark.parametrize("genetic", [True, False])
def test_learning_parts_the_quadrants(genetic):
    rng = np.random.default_rng(0)
    seen, (x, wanted) = quadrants(rng), quadrants(rng)
    rules = (
        learning.fit_genetic(*seen, 4, rng)
        if genetic
        else learning.fit_gradient(*seen, 4, rng, 400, 0)
    )
    assert np.mean((Network.of(rules, np.zeros(2), np.ones(2))(x) > 0) == wanted) > 0.93


def test_a_network_too_large_for_the_core_is_refused():
    with pytest.raises(InputError, match="1 to 32 rules"):
        random_network(np.random.default_rng(0), 33, 2)
