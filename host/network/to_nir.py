"""An engine's layers as a NIR graph, with the weights that their integers stand for."""

import itertools
from collections.abc import Mapping
from typing import Any

import nir
import numpy as np

from pulsear.golden.engine.design import EngineDesign
from pulsear.golden.engine.layers import INPUT, ONE, Layer, Source, Synapses
from pulsear.golden.network.floating import Floats, Shape
from pulsear.golden.params import require
from pulsear.golden.stage import Weights

MARK = "written_by_pulsear"  # a key of the graph's metadata
LEAST_LOSS = 1e-12  # NIR's leaky neurons must leak, so this stands for a decay of 1


class _Writer:
    """`bits` has, for each source, the power of two that stands for 1 in what it gives."""

    def __init__(
        self, design: EngineDesign, weights: Weights, bits: Mapping[str, int], dt: float
    ) -> None:
        self.design, self.weights, self.bits, self.dt = design, weights, bits, dt
        self.axes = 2 if any(each.places[1] > 1 for each in design.sources.values()) else 1
        self.nodes: dict[str, Any] = {INPUT: nir.Input(np.array(self.shape(design.input)))}
        self.edges: list[tuple[str, str]] = []
        self.lines = {x.name: x.synapses[0].source for x in design.layers if x.synapses[0].line}

    def shape(self, source: Source) -> Shape:
        return (source.units, *(() if source.places == (1, 1) else source.places[: self.axes]))

    def _add(self, name: str, node: Any, *sources: str) -> str:
        self.nodes[name] = node
        self.edges += [(source, name) for source in sources]
        return name

    def _synapses(self, layer: Layer, each: Synapses, scale: Floats, bias: Floats) -> str:
        """The nodes that lead from a source to the layer. Returns the last."""
        name, origin = f"{layer.name}.{each.name}", self.lines.get(each.source, each.source)
        source, feed = self.design.sources[origin], origin
        if len(layer.synapses) == 1 and layer.size == 1 and not self.weights[name].any():
            given = self.design.input  # it is a constant, but NIR wants a way to it from the input
            return self._dense(name, np.zeros((1, given.size)), bias, given, INPUT)
        if each.source in self.lines:
            copies = self.design.sources[each.source].places[0] // source.places[0]
            age = copies - 1 - (each.rows or (0,))[0] // source.places[0]
            steps = age + (self.design.first_word[origin] >= self.design.first_word[layer.name])
            delay = nir.Delay(np.full(self.shape(source), steps * self.dt))
            feed = self._add(f"{name}.delay", delay, feed)
        values = self.weights[name] * scale[:, None] * 2.0 ** self.bits.get(origin, 0)
        kernel = values.reshape(layer.units, *each.window, source.units).transpose(0, 3, 1, 2)
        if layer.places != (1, 1) or each.window != source.places or any(each.padding):
            if self.axes == 1:
                geometry = each.stride[0], each.padding[0], 1, 1
                return self._add(
                    name, nir.Conv1d(source.places[0], kernel[..., 0], *geometry, bias), feed
                )
            node = nir.Conv2d(source.places, kernel, each.stride, each.padding, 1, 1, bias)
            # The library works this out as if every window were square.
            node.output_type = {"output": np.array((layer.units, *layer.places))}
            return self._add(name, node, feed)
        return self._dense(name, kernel.reshape(layer.units, -1), bias, source, feed)

    def _dense(self, name: str, weight: Floats, bias: Floats, source: Source, feed: str) -> str:
        if source.places != (1, 1):
            flatten = nir.Flatten(np.array(self.shape(source)), start_dim=0)
            feed = self._add(f"{name}.flatten", flatten, feed)
        return self._add(name, nir.Affine(weight, bias), feed)

    def _neurons(self, layer: Layer, unit: float) -> Any:
        """`unit` is a value of 1 in the potential's last bits."""

        def each(name: str) -> Floats:
            of_units = self.weights[f"{layer.name}.{name}"].astype(float)
            return of_units.repeat(layer.size // layer.units).reshape(self.shape(layer))

        loss, current_loss = (
            np.maximum(1 - each(name) / ONE, LEAST_LOSS)
            for name in ("potential_decay", "current_decay")
        )
        tau, fields = self.dt / loss, {"r": 1 / loss, "v_leak": np.zeros_like(loss)}
        if layer.most_pulses:
            reset = each("reset") / unit * (layer.reset == "value")
            fields |= {"v_threshold": np.ones_like(loss), "v_reset": reset}
        if each("current_decay").any():
            fields |= {"tau_syn": self.dt / current_loss, "w_in": 1 / current_loss}
            node = (nir.CubaLIF if layer.most_pulses else nir.CubaLI)(tau_mem=tau, **fields)
        elif each("potential_decay").any() or layer.threshold_bits * layer.most_pulses:
            node = (nir.LIF if layer.most_pulses else nir.LI)(tau=tau, **fields)
        else:  # it only passes on a sum
            return nir.Scale(np.ones_like(loss))
        if layer.most_pulses:  # NIR has no fields for these
            firing = {name: int(getattr(layer, name)) for name in ("most_pulses", "strict")}
            node.metadata = {"pulsear": firing | {"floored": layer.floored, "reset": layer.reset}}
        return node

    def layer(self, layer: Layer) -> None:
        require(not layer.rest, f"{layer.name} has a refractory time, which NIR cannot express")
        unit = 2.0 ** (layer.threshold_bits if layer.most_pulses else self.bits.get(layer.name, 0))
        scale = self.weights[f"{layer.name}.gain"] / ONE / 2**layer.drive_shift / unit
        # The drive's shift rounds down, which takes half a last bit off on average.
        bias = self.weights[f"{layer.name}.bias"] * 2.0**layer.bias_shift
        biases = [(bias - 2**layer.drive_shift // 2) * scale]
        every_bias = itertools.chain(biases, itertools.repeat(np.zeros(layer.units)))
        feeds = [
            self._synapses(layer, each, scale, its_bias)
            for each, its_bias in zip(layer.synapses, every_bias, strict=False)
        ]
        self._add(layer.name, self._neurons(layer, unit), *feeds)


def graph(
    design: EngineDesign, weights: Weights, bits: Mapping[str, int], dt: float
) -> nir.NIRGraph:
    """Layers that are not in `bits` give their integers as they are."""
    writer, last = _Writer(design, weights, bits, dt), design.layers[-1]
    for layer in design.layers:
        if layer.name not in writer.lines:
            writer.layer(layer)
    name = "output" if "output" not in writer.nodes else "output.port"
    writer.nodes[name] = nir.Output(np.array(writer.shape(last)))
    writer.edges.append((writer.lines.get(last.name, last.name), name))
    return nir.NIRGraph(writer.nodes, writer.edges, metadata={"dt": dt, MARK: 1}, type_check=False)
