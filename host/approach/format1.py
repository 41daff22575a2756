"""From a detector's file of format 1 to format 2, with the same bits on every stream.

Format 1 had a fixed chain, with a field for each block's integers. Its hidden units were a leaky
sum, clipped to a count of pulses. That is the engine's neuron with a potential that keeps nothing.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.approach import layers
from pulsear.golden.approach.lso import LsoDesign
from pulsear.golden.approach.params import Params
from pulsear.golden.engine.layers import ONE
from pulsear.golden.params import require
from pulsear.host.model_file import Contents

BIAS_PULSES = 32  # a bias was the weight of an input that gave so many pulses on every step
WHOLE_RATE = 128  # a unit moved rate / 128 of the way to its drive on every step


def migrate(header: dict[str, Any], arrays: dict[str, NDArray]) -> Contents:
    old = header["design"]
    stages = list(_stages(old, Params.parse(header["params"])))
    design = {"stages": stages, "sample_rate": old["sample_rate"], "microphones": 1}
    require(all(array.dtype == np.int8 for array in arrays.values()), "weights must be int8")
    return header | {"design": design}, _weights(arrays)


def _stage(name: str, kind: str, integers: dict[str, Any], **options: Any) -> dict[str, Any]:
    return {"name": name, "design": {"kind": kind, **integers}, **options}


def _stages(old: dict[str, Any], params: Params) -> Iterator[dict[str, Any]]:
    channels, slow, network = len(old["bank"]["channels"]), params.slow, old["network"]
    yield _stage("decimator", "approach.decimator:DecimatorDesign", old["decimator"])
    yield _stage("dc", "approach.dc:DcDesign", old["dc"])
    yield _stage("bank", "approach.filterbank:FilterBankDesign", old["bank"])
    yield _stage("root", "approach.root:RootDesign", old["root"] | {"channels": channels})
    yield _stage("envelope", "leaky:LeakyDesign", old["envelope"])
    yield _stage("pulses", "approach.pulses:PulsesDesign", old["pulses"])
    yield _stage("delay", "approach.delay:DelayDesign", old["delay"], shares=slow)
    traces = old["traces"] | {"input_bits": old["delay"]["bits"]}
    yield _stage("traces", "leaky:LeakyDesign", traces, shares=slow)
    lso = _lso(old["lso"], channels, params)
    yield {"name": "lso", "design": lso, "shares": slow}

    if old["lm2"] is None:
        hidden = tuple(map(layers.Layer.parse, network["hidden"]))
        engine = layers.network(lso, hidden, network["outputs"], network["rounds"])
        yield {"name": "drive", "design": engine, "outputs": {"potentials": "layers"}}
    else:
        yield _stage("lm2", "approach.lm2:Lm2Design", old["lm2"])
        if not old.get("learning"):
            yield _stage("drive", "approach.synapses:SynapsesDesign", network)
    if old.get("learning"):
        learner = {"rule": old["learning"], "synapses": network, "conp": old["conp"]}
        outputs = {"drive": "drive", "o": "conp"}
        yield _stage("drive", "approach.learning:LearnerDesign", learner, outputs=outputs)
    else:
        yield _stage("conp", "approach.conp:ConpDesign", old["conp"], shares=slow)

    events = dict(old["events"])
    events |= {"starts": [events.pop("start")], "stops": [events.pop("stop")]}
    yield _stage("events", "approach.events:EventsDesign", events)


def _lso(old: dict[str, Any], channels: int, params: Params) -> LsoDesign:
    """Format 1 listed every array's two traces, which follow from `lso.compare`."""
    design = LsoDesign.parse(
        {
            "channels": channels,
            "traces": old["traces"] // channels,
            "compare": params.lso.compare,
            "ladder": old["ladder"],
            "all_at_once": old["per_step"] > 1,
        }
    )
    require(design.rows == list(map(tuple, old["rows"])), "its LSO arrays are not lso.compare's")
    return design


def _weights(old: dict[str, NDArray]) -> dict[str, NDArray]:
    weights = {name: array for name, array in old.items() if not name.endswith(".rate")}
    for layer in [name.removesuffix(".bias") for name in old if name.endswith(".bias")]:
        bias = old[f"{layer}.bias"].astype(np.int16)
        rate = np.full_like(bias, WHOLE_RATE) if layer == layers.READOUT else old[f"{layer}.rate"]
        require(rate.min() > 0, "a neuron's rate must be 1 to 127")
        gain = rate.astype(np.int16) * np.int16(ONE // WHOLE_RATE)
        weights |= {
            f"{layer}.bias": BIAS_PULSES * bias,
            f"{layer}.gain": gain,
            f"{layer}.current_decay": ONE - gain,
            f"{layer}.potential_decay": np.zeros_like(bias),
            f"{layer}.reset": np.zeros_like(bias),
        }
    return weights
