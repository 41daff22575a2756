"""The core's packets."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib import stream
from amaranth.lib.wiring import In

from pulsear.golden.soundscape.answers import AnswersDesign
from pulsear.golden.soundscape.som import MATCH_BYTES
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter
from pulsear.hdl.soundscape.legion import OSCILLATOR
from pulsear.hdl.streams import PACKET, moves


class Answers(Block):
    """Makes a packet for each vector. It has no latency, and gives a byte on every clock.

    Ports:
        match: the bytes of a vector's `trigger.MATCH`. The next waits until the packet has ended.
        i: an `OSCILLATOR` for each node.
        o: a `PACKET` for each byte of the match, and then for each oscillator.
    """

    match: stream.Interface

    def __init__(self, design: AnswersDesign) -> None:
        self.cycles = self.length = MATCH_BYTES + design.nodes
        super().__init__(OSCILLATOR, PACKET, match=In(stream.Signature(8)))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        byte = Counter(self.length, "byte")
        in_match = byte.value < MATCH_BYTES
        for source, chosen in (self.match, in_match), (self.i, ~in_match):
            with m.If(chosen):
                m.d.comb += [
                    self.o.payload.data.eq(source.payload),
                    self.o.valid.eq(source.valid),
                    source.ready.eq(self.o.ready),
                ]
        m.d.comb += self.o.payload.last.eq(byte.last)
        with m.If(moves(self.o)):
            byte.advance(m)
        return m
