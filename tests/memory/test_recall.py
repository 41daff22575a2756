"""The rules against their equations, fixed point against floating point, and the Python API."""

from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulsear import api
from pulsear.golden.errors import InputError
from pulsear.golden.memory import recall, rules
from pulsear.golden.memory.rules import Rule

seeds = st.integers(0, 10_000)


def stored(seed, count=20, neurons=100):
    return np.random.default_rng(seed).choice([-1, 1], (count, neurons))


def damaged(pattern, count):
    return np.concatenate([-pattern[:count], pattern[count:]])


def field(patterns, state, power):
    """The generalised rule as it is written: the sum of e_r m_r^power."""
    m = [sum(e * state) / len(state) for e in patterns]
    return sum(
        e * (overlap / max(map(abs, m))) ** power for e, overlap in zip(patterns, m, strict=True)
    )


@given(seeds, st.sampled_from(["autocorrelation", "orthogonal"]), st.booleans())
def test_the_associatron_is_a_matrix_of_weights(seed, learning, selves):
    e, cue = stored(seed, 9, 41).astype(float), stored(seed + 1, 1, 41).astype(float)
    weights = e.T @ (np.linalg.inv(e @ e.T) if learning == "orthogonal" else np.eye(9) / 41) @ e
    weights -= (not selves) * np.diag(weights.diagonal())
    state = next(
        rules.states(Rule("associatron", learning, selves), e, rules.duals(e, learning), cue)
    )
    assert (state * (cue @ weights) > -1e-6).all()


def test_shannons_rule_starts_as_the_associatron_and_follows_its_equation():
    e = stored(0, 40).astype(float)
    given = e, rules.duals(e, "orthogonal"), damaged(e[0], 35)[None]
    states = list(islice(rules.states(Rule("shannon", "orthogonal"), *given), 25))
    assert np.array_equal(states[0], next(rules.states(Rule("associatron", "orthogonal"), *given)))
    for step in range(1, 25):
        m, alpha = states[step - 1] @ np.linalg.pinv(e), step / 25
        pull = m * np.maximum(0, 1 + np.log(1 - alpha + alpha * m**2))
        assert (states[step] * (pull @ e) > -1e-6).all()


def test_the_ramped_rule_starts_as_the_associatron_and_follows_equation_18():
    e = stored(0, 80).astype(float)
    state = damaged(e[0], 30)[None]
    states = rules.states(Rule("ramped"), e, rules.duals(e, "autocorrelation"), state)
    for step, found in enumerate(islice(states, 26)):
        pull = (state @ e.T / 100) ** (1 + 100 * step // 25)  # the power is 1 on the first step
        assert found == pytest.approx(pull @ e / np.abs(pull).sum(), abs=1e-6)
        state = found
    assert state[0] == pytest.approx(e[0])


def test_the_ramped_rule_recalls_bits_as_bits():
    bits = stored(0, 60) > 0
    recalled = api.memory.Memory(bits, rule="ramped").recall(bits[:9] ^ (np.arange(100) < 20))
    assert np.array_equal(recalled, bits[:9])


@given(seeds, st.integers(1, 100), st.integers(0, 50))
def test_fixed_point_follows_the_equation_wherever_the_field_is_clear(seed, count, distance):
    e = stored(seed, count)
    states = api.memory.Memory(e, power=3).trace(damaged(e[0], distance)).states
    for step in range(len(states) - 1):
        if (e @ states[step]).any():
            wanted = field(e, states[step], 3 + 2 * step)
            assert (states[step + 1] * wanted > -0.25).all()


@given(seeds)
def test_floating_point_follows_the_equation(seed):
    e, cue = stored(seed), stored(seed + 1, 1)
    state = next(rules.states(Rule(), e, rules.duals(e, "autocorrelation"), cue))
    assert (state * field(e, cue[0], 3) > -1e-6).all()


def test_recall_is_an_iteration_whose_entropy_falls():
    e = stored(0, 100)
    states, _, entropy = api.memory.Memory(e).trace(damaged(e[0], 30))
    assert np.abs(e @ states[1]).max() < 100, "the first step is no stored pattern"
    assert np.array_equal(states[-1], e[0])
    assert entropy[0] > entropy[1] > entropy[-1]


@given(seeds, st.lists(st.integers(0, 21), max_size=4))
def test_any_split_of_the_words_gives_the_same_bits(seed, cuts):
    model, words = (
        recall.Model(stored(seed).astype(np.int8)),
        recall.to_words(stored(seed + 1, 3)).ravel(),
    )
    chain = model.golden()
    parts = [chain(part) for part in np.split(words, sorted(cuts))]
    assert np.array_equal(np.concatenate(parts), model.golden()(words))


def test_patterns_of_bits_come_back_as_bits_even_from_half_a_cue():
    bits, memory = stored(0) > 0, api.memory.Memory()
    for row in bits:
        memory.store(row)
    assert np.array_equal(memory.recall(bits ^ (np.arange(100) < 20)), bits)
    assert np.array_equal(memory.recall(np.where(np.arange(100) < 50, bits[3], 0.5)), bits[3])


@given(seeds)
def test_patterns_that_are_much_alike_stay_apart(seed):
    rng = np.random.default_rng(seed)
    e = stored(seed, 1) * rng.choice([1, -1], (30, 100), p=[0.92, 0.08])
    assert np.array_equal(api.memory.Memory(e).recall(e), e)


@pytest.mark.parametrize("learning", ["autocorrelation", "orthogonal"])
def test_analogue_patterns(learning):
    e = np.random.default_rng(0).uniform(-1, 1, (30, 100))
    assert api.memory.Memory(e, learning=learning).recall(damaged(e[0], 15)) == pytest.approx(e[0])


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (lambda make: make().recall([1]), "nothing is stored"),
        (lambda make: make([[1, -1], [1]]), "one length"),
        (lambda make: make([0, 255]), "between -1 and 1"),
        (lambda make: make([1, np.nan]), "between -1 and 1"),
        (lambda make: make([1, -1]).recall([1, 1, 1]), "a pattern has 2"),
        (lambda make: make([1, 0]).recall([1, -1]), "so a cue is too"),
        (lambda make: make(np.ones(1025)), "at most 1024"),
        (lambda make: make(rule="hopfield"), "not one of"),
        (lambda make: make([0.5, -1]).model, "binary patterns"),
    ],
)
def test_misuse(job, cause):
    with pytest.raises(InputError, match=cause):
        job(api.memory.Memory)
