"""The two thresholds that start and stop dynamic learning."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import data, stream

from pulsear.golden.soundscape.som import DISTANCE_BITS, MATCH_BYTES
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter
from pulsear.hdl.streams import moves, watched

WINNER = data.StructLayout({"squared": DISTANCE_BITS, "unit": 8})
THRESHOLDS = data.StructLayout({"start": 32, "stop": 32})
MATCH = data.StructLayout({"squared": 32, "unit": 8, "learning": 8})


class Trigger(Block):
    """Decides whether the map learns from a vector, and reports that with the vector's winner.

    It has no latency, and gives a byte on every clock.

    Ports:
        load: the bytes of `THRESHOLDS`, lowest first.
        i: a `WINNER`, the least squared distance and its node. It leaves with the last byte.
        o: the bytes of a `MATCH`, lowest first.
        decision: whether the map learns from a winner, as that is taken. It cannot be stalled.
    """

    cycles = MATCH_BYTES
    decision: stream.Interface

    def __init__(self) -> None:
        super().__init__(WINNER, 8, has_weights=True, decision=watched(1))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        limits: Any = Signal(THRESHOLDS)
        loaded = Signal(range(THRESHOLDS.size // 8 + 1))
        m.d.comb += self.load.ready.eq(loaded != THRESHOLDS.size // 8)
        with m.If(moves(self.load)):
            m.d.sync += limits.eq(Cat(limits.as_value()[8:], self.load.payload))
            m.d.sync += loaded.eq(loaded + 1)

        match: Any = Signal(MATCH)
        winner, byte = self.i.payload, Counter(MATCH_BYTES, "byte")
        learning = Signal()
        limit = Mux(learning, limits.stop, limits.start)[:DISTANCE_BITS]
        # A register keeps the comparison off the way out. It has five clocks until it is sent.
        above = Signal()
        m.d.sync += above.eq(winner.squared > limit)
        m.d.comb += [
            match.squared.eq(winner.squared),
            match.unit.eq(winner.unit),
            match.learning.eq(above),
            self.o.payload.eq(match.as_value().word_select(byte.value, 8)),
            self.o.valid.eq(self.i.valid),
            self.decision.payload.eq(above),
            self.decision.valid.eq(moves(self.i)),
            self.i.ready.eq(self.o.ready & byte.last),
        ]
        with m.If(moves(self.o)):
            byte.advance(m)
        with m.If(moves(self.i)):
            m.d.sync += learning.eq(above)
        return m
