"""Every block, and the whole chain, against golden under cocotb."""

from functools import cache

import numpy as np
import pytest

from pulsear.golden import leaky
from pulsear.golden.approach import events, neurons
from pulsear.golden.approach.detector import Detector as Golden
from pulsear.golden.approach.lso import trace_input
from pulsear.golden.errors import CheckError
from pulsear.hdl.approach.detector import Detector
from pulsear.hdl.approach.events import Events
from pulsear.hdl.approach.neurons import Neurons
from pulsear.hdl.leaky import Leaky
from pulsear.sim.bench import check
from tests.approach.models import rough_sound, untrained

SAMPLES = 2400
BLOCKS = [
    *(("dense", name) for name in ("decimator", "dc", "bank", "pulses", "delay", "traces")),
    *(("dense", name) for name in ("lso", "drive")),
    *(("sparse", name) for name in ("root", "envelope", "pulses", "delay", "lso", "lm2")),
    *(("sparse", name) for name in ("drive", "conp", "events")),
]


@cache
def stages(size):
    sound = rough_sound(SAMPLES)
    return {"input": sound, **Golden(untrained(size)).trace(sound)}


@pytest.mark.parametrize(("size", "name"), BLOCKS)
def test_block(size, name):
    model, traced = untrained(size), stages(size)
    blocks = Detector(model.design).blocks
    words = traced[["input", *blocks][list(blocks).index(name)]]
    if name == "traces":
        words = trace_input(words, model.design.delay.bits)
    if (size, name) == ("sparse", "drive"):
        words = words[:, 0] + 64 * words[:, 1].astype(int)
    labels = model.design.events.neurons
    image = {"events": model.image()[:labels], "drive": model.image()[labels:]}.get(name, b"")
    check(blocks[name], words, traced[name], image)


@pytest.mark.parametrize("size", ["sparse", "dense", "learning"])
def test_whole_chain(size):
    model, traced = untrained(size), dict(stages(size))
    assert len(set(events.decisions(traced["events"]))) > 1
    check(Detector(model.design), traced.pop("input"), traced, model.image())


def test_the_whole_chain_at_the_papers_sizes():
    model, sound = untrained("paper"), rough_sound(24_000)
    check(Detector(model.design), sound, Golden(model).trace(sound), model.image(), "flat_out")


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


def test_a_trace_too_wide_for_the_multipliers_adder():
    design = leaky.LeakyDesign(groups=1, rates=(16001, 30011), shift=21, signed=True)
    x = np.random.default_rng(0).choice([-16384, 16383], (6, 2)).repeat(300, 0).astype(np.int16)
    check(Leaky(design), x, leaky.Leaky(design)(x))


def test_events_under_any_firing():
    design = events.EventsDesign(neurons=4, tick=3, start=2, stop=4)
    labels, rng = np.array([0, 3, 21, 3], np.int8), np.random.default_rng(0)
    firing = rng.choice([0, 1, 3], (3000, 5), p=[0.9, 0.05, 0.05]).astype(np.uint8)
    firing[np.arange(3000), rng.integers(1, 5, 200).repeat(15)] = 3
    firing[:, 0] &= 1
    packets = events.Events(design, labels)(firing)
    assert set(events.decisions(packets)) == {0, 3, 21}
    check(Events(design), firing, packets, labels.tobytes())


def test_the_bench_notices_one_wrong_value():
    traced = stages("dense")
    expected = traced["dc"].copy()
    expected[-1] ^= 1
    block = Detector(untrained("dense").design).blocks["dc"]
    with pytest.raises((CheckError, SystemExit)):
        check(block, traced["decimator"], expected, test="flat_out")
