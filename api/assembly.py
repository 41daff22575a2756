"""A model made ready for a device, the same way for a build and for a simulated board."""

from collections.abc import Sequence
from typing import Any

from pulsear.api.cores import Entry
from pulsear.golden.device import frames, image
from pulsear.golden.params import require
from pulsear.hdl.device.microphones import MICROPHONES
from pulsear.hdl.device.shell import Fitting, Shell

# What to make smaller when a block is too slow or too large, if not a parameter of its own name.
KNOBS = {
    "bank": "bank.channels",
    "delay": "lso.delay",
    "traces": "bank.channels or the length of lso.delay",
    "lso": "bank.channels or lso.compare",
    "drive": "conp.neurons, bank.channels or network.layers",
    "conp": "conp.neurons or conp.rounds",
}


def knob(block: str) -> str:
    return KNOBS.get(block, f"the {block}.* parameters")


def make_shell(entry: Entry, model: Any, microphone: str = "i2s", **fitting: int) -> Shell:
    """Refuses a model that could not keep up with the microphone."""
    require(microphone in MICROPHONES, f"the microphone is {' or '.join(MICROPHONES)}")
    core = entry.component(model)
    if entry.microphone:
        require(
            model.sample_rate == frames.SAMPLE_RATE,
            f"sample_rate is {model.sample_rate}, but a board samples at {frames.SAMPLE_RATE} Hz:"
            " train the model at that rate",
        )
        require(
            core.cycles <= frames.PERIOD,
            f"the model needs {core.cycles} clocks per sample and has {frames.PERIOD}: lower"
            " bank.channels or conp.neurons, or raise decimator.factor or pulses.step",
        )
    source = microphone if entry.microphone else None
    return Shell(core, Fitting(model.shape, len(model.image()), source, **fitting))


def make_image(entry: Entry, model: Any, alert: Sequence[str] = ()) -> bytes:
    table = image.lamp_table(model.classes if entry.microphone else (), alert)
    return image.pack(model.shape, model.image(), table)
