"""The detector's blocks on inputs that no sound gives. tests/test_stages.py has each stage."""

import numpy as np
import pytest

from pulsear.golden import leaky
from pulsear.golden.approach import events, neurons
from pulsear.golden.approach.decimator import DecimatorParams
from pulsear.golden.approach.learning import LearningDesign
from pulsear.golden.errors import CheckError
from pulsear.hdl.approach.events import Events
from pulsear.hdl.approach.neurons import Neurons
from pulsear.hdl.core import create
from pulsear.hdl.leaky import Leaky
from pulsear.sim.bench import check, check_core
from tests.approach.cases import CASES
from tests.approach.models import rough_sound, untrained


@pytest.mark.parametrize("name", CASES)
def test_the_cases_raise_and_drop_events_in_every_group(name):
    model, sound = CASES[name]()
    classes = events.decisions(model.golden()(sound)).reshape(-1, model.design.events.groups)
    assert all(len(set(group)) > 1 for group in classes.T)


def test_the_whole_chain_at_the_papers_sizes():
    check_core(untrained("paper"), rough_sound(24_000), "flat_out")


def test_pulsed_neurons_alone():
    design = neurons.NeuronsDesign(
        potential=leaky.LeakyDesign.of("tau", [0.1], 4, signed=True),
        thresholds=(-3000, 0, 1, 2500),
        rest=5,
    )
    drive = np.random.default_rng(0).choice([-16384, 16383, 0], (600, 4)).astype(np.int16)
    firing = neurons.Neurons(design)(drive)
    assert (firing >= neurons.FIRED).any(axis=0).all()
    check(Neurons(design), drive, firing)


def test_a_decimator_whose_next_output_is_due_as_the_last_is_finished():
    """Only with a factor of 2 can the last input of a sum arrive while the one before is added."""
    design, sound = DecimatorParams(factor=2).design(), rough_sound(1200)
    check(create(design), sound, design.golden({})(sound))


def test_learning_that_hangs_on_the_last_bit_of_a_trace():
    """With this rate some products fall just short of a whole step, and large changes show it."""
    model, sound = CASES["learning"]()
    rule = LearningDesign(trace_rate=1749, alpha=12000, gap=8)
    design, weights = model.design.drive.model_copy(update={"rule": rule}), model.loaded_weights()
    firing = model.golden().trace(sound[:1400])["lm2"]
    check(create(design), firing, design.golden(weights)(firing), design.image(weights), "flat_out")


def test_a_trace_too_wide_for_the_multipliers_adder():
    design = leaky.LeakyDesign(groups=1, rates=(16001, 30011), shift=21, signed=True)
    x = np.random.default_rng(0).choice([-16384, 16383], (6, 2)).repeat(300, 0).astype(np.int16)
    check(Leaky(design), x, leaky.Leaky(design)(x))


def test_events_under_any_firing():
    design = events.EventsDesign(neurons=4, tick=3, starts=(2, 1, 5), stops=(4, 3, 1))
    labels = np.array([[0, 3, 21, 3], [1, 0, 2, 0], [0, 0, 7, 30]], np.int8)
    rng = np.random.default_rng(0)
    firing = rng.choice([0, 1, 3], (1500, 3, 5), p=[0.9, 0.05, 0.05]).astype(np.uint8)
    np.put_along_axis(firing, rng.integers(1, 5, (100, 3, 1)).repeat(15, axis=0), 3, axis=2)
    firing[:, :, 0] &= 1
    firing = firing.reshape(1500, 15)
    packets = events.Events(design, labels)(firing)
    assert set(events.decisions(packets)) == set(labels.ravel())
    check(Events(design), firing, packets, labels.tobytes())


def test_the_bench_notices_one_wrong_value():
    model, sound = CASES["dense"]()
    traced = model.golden().trace(sound)
    traced["dc"][-1] ^= 1
    with pytest.raises((CheckError, SystemExit)):
        check(create(model.design.dc), traced["decimator"], traced["dc"], test="flat_out")
