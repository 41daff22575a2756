"""Raising each overlap to this step's power, as a logarithm."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal

from pulsear.golden.memory.recall import LOG_SHIFT, Design
from pulsear.golden.memory.rules import RISE, STEPS
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.memory.overlaps import overlap
from pulsear.hdl.parts import Counter, at_least, register
from pulsear.hdl.ram import rom
from pulsear.hdl.softmin import costs
from pulsear.hdl.streams import moves


class Costs(Block):
    """An overlap in, and taken with its cost. `load` takes one byte, the first step's power."""

    cycles = 4

    def __init__(self, design: Design) -> None:
        self.design = design
        super().__init__(overlap(design), costs(design.softmin), has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, given, out = self.design, self.i.payload, self.o.payload
        table = rom(m, "logarithms", 15, design.logarithms().tolist())
        m.submodules.product = product = Mac()
        power, loaded, step = register(8, "power"), Signal(), Counter(STEPS, "step")
        with m.If(moves(self.load)):
            m.d.sync += [power.eq(self.load.payload), loaded.eq(1)]

        waited = Signal(3)  # for the table, and twice for the multiplier
        m.d.sync += waited.eq(Cat(self.i.valid, waited))
        with m.If(self.i.valid & ~given.again):
            m.d.sync += step.value.eq(0)
        with m.If(moves(self.o)):
            m.d.sync += waited.eq(0)
            with m.If(given.last):
                step.advance(m)
        m.d.comb += [
            self.load.ready.eq(~loaded),
            table.addr.eq(given.differ),
            product.a.eq(table.data),
            product.b.eq((power + RISE * step.value)[:8]),
            self.o.valid.eq(waited[-1]),
            self.i.ready.eq(moves(self.o)),
            out.last.eq(given.last),
            out.tag.eq(Cat(at_least(given.differ, design.neurons // 2 + 1), step.last)),
            out.cost.eq(product.o[LOG_SHIFT:]),
        ]
        return m
