"""The host's words as the engine's inputs."""

from typing import Any

from amaranth.hdl import Module, Mux, Shape, signed

from pulsear.golden.network.narrow import NarrowDesign
from pulsear.hdl.block import Block
from pulsear.hdl.parts import saturate


class Narrow(Block):
    """Clips each word to the width of the engine's inputs. No latency, and a word on every clock.

    Ports:
        i: a step's inputs as signed 16-bit words: place by place, and at each place its channels.
        o: the same, clipped.
    """

    def __init__(self, design: NarrowDesign) -> None:
        self.design, self.cycles = design, design.words
        super().__init__(signed(16), Shape(design.bits, design.signed))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        word, bits = self.i.payload, self.design.bits
        if self.design.signed:
            m.d.comb += self.o.payload.eq(saturate(word, bits))
        else:
            m.d.comb += self.o.payload.eq(Mux(word[-1], 0, saturate(word, bits + 1)))
        m.d.comb += self.o.valid.eq(self.i.valid), self.i.ready.eq(self.o.ready)
        return m
