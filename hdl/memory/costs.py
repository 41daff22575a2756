"""Raising each overlap to this step's power, as a logarithm."""

from typing import Any

from amaranth.hdl import Module, Signal

from pulsear.golden.memory.rules import RISE, STEPS
from pulsear.golden.memory.stages import LOG_SHIFT, CostsDesign, logarithms
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.memory.payloads import TAG, overlap_layout
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import rom
from pulsear.hdl.softmin import cost_layout
from pulsear.hdl.streams import moves

CLOCKS = 4  # for an overlap: one in each state


class Costs(Block):
    """Multiplies the logarithm of an overlap's size by the power, which rises with each step.

    A cost is offered three clocks after its overlap, and the two are taken together.

    Ports:
        load: one byte, the first step's power.
        i: an `overlap_layout` for each pattern.
        o: a `softmin.cost_layout` for each, with a `TAG`.
    """

    def __init__(self, design: CostsDesign) -> None:
        self.design, self.cycles = design, CLOCKS * design.patterns
        super().__init__(overlap_layout(design), cost_layout(design.softmin), has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, given, out = self.design, self.i.payload, self.o.payload
        table = rom(m, "logarithms", 15, logarithms(design.neurons).tolist())
        m.submodules.product = product = Mac()
        first_power, step = Signal(8), Counter(STEPS, "step")
        tag: Any = Signal(TAG)
        m.d.comb += [
            table.addr.eq(given.differ),
            product.a.eq(table.data),
            product.b.eq(first_power + RISE * step.value),
            tag.negative.eq(given.differ > design.neurons // 2),
            tag.final_step.eq(step.last),
            out.cost.eq(product.o[LOG_SHIFT:]),
            out.tag.eq(tag),
            out.last.eq(given.last),
        ]
        with m.FSM():
            with m.State("load"):
                m.d.comb += self.load.ready.eq(1)
                m.d.sync += first_power.eq(self.load.payload)
                with m.If(self.load.valid):
                    m.next = "look_up"
            with m.State("look_up"), m.If(self.i.valid):
                with m.If(~given.again):  # a new cue
                    m.d.sync += step.value.eq(0)
                m.next = "take_factors"
            with m.State("take_factors"):
                m.next = "multiply"
            with m.State("multiply"):
                m.next = "give"
            with m.State("give"):
                m.d.comb += self.o.valid.eq(1), self.i.ready.eq(self.o.ready)
                with m.If(moves(self.o)):
                    with m.If(given.last):
                        step.advance(m)
                    m.next = "look_up"
        return m
