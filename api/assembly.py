"""A model made ready for a device, the same way for a build and for a simulated board."""

from collections.abc import Sequence
from typing import Any

from pulsear.golden.approach.alert import alerting, describe
from pulsear.golden.device import frames, image, table
from pulsear.golden.params import require
from pulsear.hdl.core import Core
from pulsear.hdl.device.microphones import MICROPHONES
from pulsear.hdl.device.shell import Shell, ShellDesign

# What to make smaller when a block is too slow or too large, if not a parameter of its own name.
KNOBS = {
    "bank": "bank.channels",
    "delay": "lso.delay",
    "traces": "bank.channels or the length of lso.delay",
    "lso": "bank.channels or lso.compare",
    "drive": "conp.neurons, bank.channels or network.layers",
    "conp": "conp.neurons or conp.rounds",
    "engine": "the number of the network's neurons or weights",
}


def knob(block: str) -> str:
    return KNOBS.get(block, f"the {block}.* parameters")


def detects(model: Any) -> bool:
    """Whether it listens and decides in groups, on ticks. An imported network only listens."""
    return bool(model.microphones) and model.core != "network"


def make_shell(model: Any, microphone: str = "i2s", **design: int) -> Shell:
    """Refuses a model that could not keep up with the microphone."""
    require(microphone in MICROPHONES, f"the microphone is {' or '.join(MICROPHONES)}")
    core = Core(model.graph)
    if model.microphones:
        require(
            model.sample_rate == frames.SAMPLE_RATE,
            f"sample_rate is {model.sample_rate}, but a board samples at {frames.SAMPLE_RATE} Hz:"
            " train the model at that rate",
        )
        neurons = "conp.neurons" if detects(model) else knob("engine")
        require(
            core.cycles <= frames.PERIOD,
            f"the model needs {core.cycles} clocks per sample and has {frames.PERIOD}: lower"
            f" bank.channels or {neurons}, or raise decimator.factor or pulses.step",
        )
        require(
            core.backlog < frames.QUEUE,
            f"a step stalls the ear for {core.backlog} samples, and {frames.QUEUE - 1} can wait:"
            " lower bank.channels or the length of lso.delay",
        )
    source = microphone if model.microphones else None
    groups = model.design.events.groups if detects(model) else 1
    return Shell(core, ShellDesign(model.fingerprint, len(model.image()), source, groups, **design))


def _classes(model: Any) -> Sequence[tuple[str, str]]:
    return model.classes if model.microphones else ()


def make_image(model: Any, alert: Sequence[str] = (), pin: str = "rhythm") -> bytes:
    return image.pack(model.fingerprint, model.image(), table.make(_classes(model), alert, pin))


def describe_alerts(model: Any, alert: Sequence[str], pin: str) -> list[dict[str, str]] | None:
    """Each `sound` that alerts and what the `pin` then does, the most urgent first.

    A model that has no classes gives None.
    """
    if not (classes := _classes(model)):
        return None
    alerts = [
        kind for kind, raises in zip(classes, alerting(classes, alert), strict=True) if raises
    ]
    rows = []
    for place, rhythm in enumerate(table.RHYTHMS):
        feel = "a steady level" if pin == "steady" else rhythm.feel
        these = [kind for kind in alerts if table.rhythm_of(kind[0]) == place]
        phrases = describe(these, [source for source, _ in these])
        rows += [{"sound": phrase, "pin": feel} for phrase in phrases]
    return rows
