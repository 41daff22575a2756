"""The RAMs and registers that the parts of the engine work on, one part at a time."""

from collections.abc import Callable
from typing import Any

from amaranth.hdl import C, Module, Mux, Shape, Signal, Value, signed
from amaranth.lib import data

from pulsear.golden.engine.design import EngineDesign
from pulsear.golden.engine.layers import CONSTANTS, WORD_BITS, Layer
from pulsear.golden.engine.memory import Layout
from pulsear.hdl.parts import Counter, lookup
from pulsear.hdl.ram import BulkRam, StateRam

WORD = signed(WORD_BITS)


class Stores:
    """Adds the engine's three RAMs to `m`. Each answers a clock after it is asked.

    Attributes:
        weights: the spans, and each unit's record. It is read at `record` + `offset`, in bytes.
        state: the design's `kinds_of_state`. `neuron` is being written, and `source` heard.
        active: the present place's inputs that are not silent, `listed` of them. An `entry` has an
            input's pulses, and the offset of its weight in a record.
    """

    def __init__(self, m: Module, design: EngineDesign) -> None:
        self.m, self.design, self.layout = m, design, Layout.of(design)
        self.layer = Counter(len(design.layers), "layer")

        m.submodules.weights = self.weights = BulkRam(self.layout.size // 2)
        address_bits = (self.layout.size - 1).bit_length()
        self.record = Signal(address_bits, init=(1 << address_bits) - 1)
        self.offset = Signal(range(max(self.layout.record_sizes) + 1))
        self.address = Signal(address_bits)
        m.d.comb += self.address.eq(self.record + self.offset)
        m.d.comb += self.weights.addr.eq(self.address[1:])

        self.neuron = Signal(range(design.words))
        m.submodules.state = self.state = BulkRam(design.state_words)
        self.source = Signal(len(self.state.addr))
        self.word = self.state.r_data.as_signed()

        heard = {each.source for layer in design.layers for each in layer.synapses}
        heard |= {layer.name for layer in design.layers if any(s.line for s in layer.synapses)}
        limits = [limit for name in heard for limit in design.sources[name].limits]
        pulses = Shape.cast(range(min(limits), max(limits) + 1))
        self.entry = data.StructLayout({"offset": len(self.offset), "pulses": pulses})
        most_heard = max(map(design.fan_in, design.layers))
        m.submodules.active = self.active = StateRam(self.entry.size, most_heard + 1)
        self.listed = Signal(range(most_heard + 1))

    def ask_constant(self, name: str) -> None:
        self.m.d.comb += self.offset.eq(2 * CONSTANTS.index(name))

    def ask_state(self, kind: str) -> None:
        bank = self.design.kinds_of_state.index(kind)
        self.m.d.comb += self.state.addr.eq(self.neuron | bank << len(self.neuron))

    def store(self, kind: str, value: Any) -> None:
        self.ask_state(kind)
        self.m.d.comb += self.state.w_en.eq(-1), self.state.w_data.eq(value)

    def setting(self, of: Callable[[Layer], int]) -> Value:
        """The present layer's setting. One that all layers agree on is a constant, and is free."""
        settings = [int(of(layer)) for layer in self.design.layers]
        if len(set(settings)) == 1:
            return C(settings[0])
        return lookup(settings, self.layer.value, range(max(settings) + 1))

    def variant(self, of: Callable[[Layer], Any], build: Callable[[Any], Value]) -> Value:
        """Logic that depends on a setting, such as a shift: it is built for each one that occurs.

        A layer whose setting is None does not use the result.
        """
        settings = [of(layer) for layer in self.design.layers]
        occurring = [setting for setting in dict.fromkeys(settings) if setting is not None]
        chosen = build(occurring[0]) if occurring else C(0)
        for other in occurring[1:]:
            applies = lookup([setting == other for setting in settings], self.layer.value, 1)
            chosen = Mux(applies, build(other), chosen)
        return chosen
