"""The engine of integrate-and-fire neurons, on one multiplier.

A step runs place by place. First `scan` lists the words that the place hears and that are not
silent. Then `update` runs each of its units down that list, a synapse on every clock. This file
takes the weights and the inputs, orders those two, and gives the outputs.
"""

from typing import Any

from amaranth.hdl import Module, Shape, Signal, signed
from amaranth.lib import stream

from pulsear.golden.engine.design import EngineDesign
from pulsear.golden.engine.memory import Layout
from pulsear.hdl.block import Block
from pulsear.hdl.engine.scan import SPAN_CYCLES, scan
from pulsear.hdl.engine.stores import WORD, Stores
from pulsear.hdl.engine.update import neuron_cycles, update
from pulsear.hdl.parts import Counter, lookup, saturate
from pulsear.hdl.streams import watched


def step_cycles(design: EngineDesign) -> int:
    """The clocks from a step's last input to its last output, if no input is silent."""
    total = SPAN_CYCLES * Layout.of(design).spans + 2 * design.repeats * design.gives.columns
    for layer in design.layers:
        for spans in design.spans(layer):
            heard = sum(span.length for span in spans)
            total += heard + 1 + layer.units * (neuron_cycles(design) + heard)
    return total


class Engine(Block):
    """Runs one step of a network for each frame. `golden.engine.engine` has the equations.

    Ports:
        load: the network, as `golden.engine.memory` lays it out.
        i: a step's inputs, place by place.
        o: the last layer's pulses, or its potentials if it does not fire; `repeats` times over.
        potentials: that of each neuron which can fire, before a firing resets it.

    It takes an input on every clock, and none again until the last output has gone. In between a
    place costs a clock for each word that it hears, and a neuron 14 clocks and one for each input
    that is not silent. Outputs then come 2 clocks apart. `cycles` is for no silent input at all.
    After `load` it spends a clock on clearing each word of its state.
    """

    gathers = True
    potentials: stream.Interface

    def __init__(self, design: EngineDesign) -> None:
        self.design, self.cycles = design, step_cycles(design)
        inputs, outputs = Shape(design.input.bits, design.input.signed), signed(design.output_bits)
        super().__init__(inputs, outputs, has_weights=True, potentials=watched(WORD))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, stores = self.design, Stores(m, self.design)
        layout, layer, neuron = stores.layout, stores.layer, stores.neuron
        start_scan, start_update = Signal(), Signal()
        scanned, ends_layer = scan(m, stores, start_scan)
        updated = update(m, stores, start_update, self.potentials)
        unit = Signal(range(max(each.units for each in design.layers)))
        repeat = Counter(design.repeats, "repeat")
        stores.weights.write_byte(m, self.load.ready, stores.address[0], self.load.payload)
        m.d.comb += self.o.payload.eq(saturate(stores.word, design.output_bits))

        def go_to_outputs() -> None:
            m.d.sync += neuron.eq(design.words - design.gives.columns)
            m.next = "AskOutput"

        with m.FSM():
            with m.State("Load"):  # `record` is the last byte written, and starts at -1
                m.d.comb += self.load.ready.eq(1), stores.offset.eq(1)
                with m.If(self.load.valid):
                    m.d.sync += stores.record.eq(stores.address)
                    with m.If(stores.record == layout.size - 2):
                        m.next = "Clear"
            with m.State("Clear"):  # SPRAM powers up with junk
                m.d.comb += stores.state.addr.eq(stores.source)
                m.d.comb += stores.state.w_en.eq(-1), stores.state.w_data.eq(0)
                m.d.sync += stores.source.eq(stores.source + 1)
                with m.If(stores.source == stores.state.depth - 1):
                    m.next = "Input"
            with m.State("Input"):
                m.d.comb += self.i.ready.eq(1)
                stores.store("given", self.i.payload - design.input.silent)
                with m.If(self.i.valid):
                    m.d.sync += neuron.eq(neuron + 1)
                    with m.If(neuron == design.input.size - 1):
                        m.d.comb += start_scan.eq(1)
                        m.next = "Scan"
            with m.State("Scan"):
                first_record = lookup(layout.first_records, layer.value, len(stores.record))
                m.d.sync += stores.record.eq(first_record), unit.eq(0)
                with m.If(scanned):
                    m.d.comb += start_update.eq(1)
                    m.next = "Update"
            with m.State("Update"), m.If(updated):
                record_size = lookup(layout.record_sizes, layer.value, len(stores.offset))
                m.d.comb += stores.offset.eq(record_size)
                m.d.sync += stores.record.eq(stores.address)
                m.d.sync += neuron.eq(neuron + 1), unit.eq(unit + 1)
                with m.If(unit != stores.setting(lambda each: each.units - 1)):
                    m.d.comb += start_update.eq(1)
                with m.Else():
                    with m.If(ends_layer):
                        layer.advance(m)
                    with m.If(ends_layer & layer.last):
                        go_to_outputs()
                    with m.Else():
                        m.d.comb += start_scan.eq(1)
                        m.next = "Scan"
            with m.State("AskOutput"):
                stores.ask_state("given")
                m.next = "Output"
            with m.State("Output"):  # the address holds, so the RAM's output does too
                stores.ask_state("given")
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    m.d.sync += neuron.eq(neuron + 1)
                    m.next = "AskOutput"
                    with m.If(neuron == design.words - 1):
                        repeat.advance(m)
                        go_to_outputs()
                        with m.If(repeat.last):
                            m.d.sync += neuron.eq(0)
                            m.next = "Input"
        return m
