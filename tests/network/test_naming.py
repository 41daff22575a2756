"""Bursts of pulses into names, in golden and in gateware."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulsear.golden.network.naming import Naming, NamingDesign, names
from pulsear.hdl.network import naming as hdl
from pulsear.sim.bench import check

DESIGN = NamingDesign(outputs=3, most_pulses=3, quiet=2, longest=7, least=2)


def steps(text):
    """A digit is a pulse of that output, and a dot is a quiet step."""
    return np.array([[letter == str(n) for n in range(3)] for letter in text], np.int16)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (".101....", [(5, 1)]),
        ("2.2.1...", [(6, 2)]),  # a pause shorter than `quiet` does not end it
        ("1....1...", []),  # too few, and counts do not carry over
        ("11..11...", [(3, 1), (7, 1)]),
        ("0000000222222222", [(6, 0), (13, 2)]),  # it never falls quiet
        ("2112..", [(5, 1)]),  # a tie goes to the first
    ],
)
def test_a_burst_is_named_when_it_ends(text, named):
    assert names(Naming(DESIGN)(steps(text))) == named


def bursts(seed, count):
    rng = np.random.default_rng(seed)
    busy = np.repeat(rng.choice([0, 0.15, 0.6], count // 4), 4)[:, None]
    return (rng.integers(1, 4, (count, 3)) * (rng.random((count, 3)) < busy)).astype(np.int16)


@given(st.integers(0, 99), st.lists(st.integers(0, 40), max_size=4))
def test_any_split_gives_the_same_packets(seed, cuts):
    x, naming = bursts(seed, 40), Naming(DESIGN)
    parts = [naming(part) for part in np.split(x, sorted(cuts))]
    assert np.array_equal(np.concatenate(parts), Naming(DESIGN)(x))


def test_the_gateware_is_bit_exact():
    x = np.vstack([steps("11..11...2112..1....0000000222222222"), bursts(0, 200)])
    check(hdl.Naming(DESIGN), x, Naming(DESIGN)(x))
