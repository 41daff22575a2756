"""The thresholds of dynamic learning, compared a byte at a time as the match is sent."""

from typing import Any

from amaranth.hdl import C, Cat, Module, Signal

from pulsear.golden.soundscape.som import DISTANCE_BITS, MATCH_BYTES
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import moves


class Trigger(Block):
    """The least squared distance in; its four bytes, `unit` and `learning` out, 2 clocks each.

    `load` takes the thresholds first. The distance is taken with the last byte.
    """

    cycles = 2 * MATCH_BYTES

    def __init__(self) -> None:
        self.unit, self.learning = Signal(8), Signal()
        super().__init__(DISTANCE_BITS, 8, has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.thresholds = ram = StateRam(8, 16)
        byte, loaded, above = Counter(MATCH_BYTES, "byte"), Signal(), Signal()
        address = Cat(byte.value, self.learning)
        match = Cat(self.i.payload, C(0, 32 - DISTANCE_BITS), self.unit, self.learning)
        m.d.comb += [
            ram.r_addr.eq(address),
            ram.w_addr.eq(address),
            ram.w_en.eq(~loaded),
            ram.w_data.eq(self.load.payload),
            self.load.ready.eq(~loaded),
            self.o.payload.eq(match.word_select(byte.value, 8)),
            self.i.ready.eq(moves(self.o) & byte.last),
        ]
        m.d.sync += self.o.valid.eq(self.i.valid & ~moves(self.o))

        with m.If(moves(self.o) | moves(self.load)):
            byte.advance(m)
        with m.If(moves(self.o)):
            carry = (self.o.payload + ram.r_data + above)[8]
            m.d.sync += above.eq(carry & ~byte.value[2])
            with m.If(byte.value == 4):
                m.d.sync += self.learning.eq(above)
        with m.If(moves(self.load) & byte.last):  # `learning` counts the two thresholds in
            m.d.sync += self.learning.eq(~self.learning), loaded.eq(self.learning)
        return m
