"""Networks for the engine alone."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from pulsear.golden.engine.design import EngineDesign
from pulsear.golden.engine.layers import ONE, Input, Layer, Synapses
from pulsear.golden.graph import Graph
from pulsear.golden.model import GraphModel
from pulsear.golden.stage import Stage


@dataclass
class Network(GraphModel):
    design: EngineDesign
    weights: dict

    core = "network"

    @property
    def graph(self):
        stage = Stage.of("engine", self.design, outputs={"potentials": "potentials"})
        return Graph(stages=(stage,))

    def loaded_weights(self):
        return self.weights


def random_network(design, seed=0):
    """Weights over their whole range, so that sums saturate, but never pass 32 bits."""
    rng, weights = np.random.default_rng(seed), {}
    for name, (shape, kind) in design.arrays().items():
        top = 1000 if name.endswith(".bias") else np.iinfo(kind).max
        low, high = (0, ONE) if name.endswith("_decay") else (-top - 1, top)
        weights[name] = rng.integers(low, high, shape, kind, endpoint=True)
    for layer in design.layers:
        weights[f"{layer.name}.current_decay"] *= design.currents
        if layer.reset == "lower":
            weights[f"{layer.name}.reset"] &= 0x7FFF
        for each in layer.synapses:
            limits = design.sources[each.source].limits + layer.limits * each.line
            if max(limits) > 255 and layer.weight_bits == 16:
                weights[f"{layer.name}.{each.name}"] //= 128
    design.check(weights)
    return Network(design, weights)


def random_input(design, steps, seed=0):
    """From wholly silent steps to steps with no silence."""
    rng, (least, most) = np.random.default_rng(seed), design.input.limits
    x = rng.integers(least, most + 1, (steps, design.input.size))
    x *= rng.random(x.shape) < rng.choice([0, 0.3, 1], (steps, 1))
    return (x + design.input.silent).astype(np.int16)


# Every feature at once, with layers that differ in every setting.
EVERYTHING = EngineDesign(
    input=Input(places=(4, 3), units=2, bits=4, signed=True),
    layers=(
        Layer(
            name="edges",
            places=(2, 3),
            units=3,
            synapses=(
                Synapses(name="w", source="input", window=(3, 3), stride=(2, 1), padding=(1, 1)),
                Synapses(name="own", source="edges"),
            ),
            most_pulses=5,
            threshold_bits=9,
            rest=1,
        ),
        Layer(
            name="analogue",
            units=2,
            synapses=(
                Synapses(name="w", source="edges", window=(2, 3)),
                Synapses(name="back", source="spikes"),
            ),
            most_pulses=0,
            drive_shift=2,
        ),
        Layer(
            name="spikes",
            units=5,
            synapses=(
                Synapses(name="w", source="analogue"),
                Synapses(name="skip", source="input", window=(4, 3)),
                Synapses(name="own", source="spikes"),
            ),
            weight_bits=16,
            drive_shift=5,
            threshold_bits=12,
            reset="value",
            rest=3,
        ),
    ),
    output_bits=2,
    repeats=2,
)


def case():
    return random_network(EVERYTHING, seed=1), random_input(EVERYTHING, 80)


@st.composite
def designs(draw):
    small = st.integers(1, 3)
    below = inputs = Input(
        places=(draw(st.integers(1, 5)), draw(small)),
        units=draw(small),
        bits=draw(st.integers(1, 8)),
        signed=draw(st.booleans()),
    )
    layers, carries = [], draw(st.booleans())
    for n in range(draw(small)):
        window = tuple(draw(st.integers(1, side)) for side in below.places)
        forward = Synapses(
            name="w",
            source=layers[-1].name if layers else "input",
            window=window,
            stride=(draw(small), draw(small)),
            padding=tuple(draw(st.integers(0, min(side - 1, 1))) for side in window),
        )
        most_pulses = draw(st.sampled_from([1, 0, 2, 31, 255]))
        below = Layer(
            name=f"n{n}",
            places=forward.places(below),
            units=draw(st.integers(1, 5)),
            synapses=(forward, *[Synapses(name="own", source=f"n{n}")] * draw(st.booleans())),
            weight_bits=draw(st.sampled_from([8, 16])),
            drive_shift=draw(st.integers(0, 6)),
            threshold_bits=draw(st.integers(0, 14)),
            most_pulses=most_pulses,
            reset=draw(st.sampled_from(["subtract", "value", *["lower"] * (most_pulses == 1)])),
            rest=0 if carries else draw(st.sampled_from([0, 0, 2])),
            bias_shift=draw(st.sampled_from([0, 3])),
            strict=most_pulses == 1 and draw(st.booleans()),
            floored=most_pulses > 0 and draw(st.booleans()),
        )
        layers.append(below)
    options = {"repeats": draw(small), "carries": carries, "currents": draw(st.booleans())}
    return EngineDesign(input=inputs, layers=tuple(layers), **options)
