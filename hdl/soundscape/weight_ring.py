"""The map's weights, circulating through SPRAM and the learning rule."""

from typing import Any

from amaranth.hdl import Module, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from pulsear.golden.soundscape.som import RATE_SHIFT
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import BulkRam
from pulsear.hdl.streams import moves

PAIR = data.ArrayLayout(signed(8), 2)  # a word of two features, or of their two weights


class WeightRing(wiring.Component):
    """A ring of words that moves on by one with every `turn`, and learns as it does.

    A word is read, moved by `rate` towards `target`, and written over its successor as that is
    read. So one counter is all the addressing, and learning costs no clock of its own.

    Ports:
        load: every word but the last, low byte first. The last is a spare one, and starts as junk.
        turn: high for a clock to move on. Turns are at least two clocks apart.
        target, rate: the `PAIR` that the word of this turn moves towards, and how far, in 256ths.
        weights: that word after learning, as a `PAIR`, from two clocks after its turn.
    """

    load: stream.Interface
    turn: Signal
    target: Any
    rate: Signal
    weights: Any

    def __init__(self, length: int) -> None:
        self.depth = length - 1  # one word is in the multipliers
        super().__init__(
            {
                "load": In(stream.Signature(8)),
                "turn": In(1),
                "target": In(PAIR),
                "rate": In(RATE_SHIFT),
                "weights": Out(PAIR),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.ram = ram = BulkRam(self.depth)
        for n, old in enumerate(PAIR(ram.r_data)):
            m.submodules[f"learn{n}"] = mac = Mac()
            m.d.comb += [  # w + rate (x - w), rounded to the nearest
                mac.a.eq(self.target[n] - old),
                mac.b.eq(self.rate),
                mac.c.eq(old << RATE_SHIFT | 1 << (RATE_SHIFT - 1)),
                mac.take.eq(self.turn),
                mac.take_c.eq(self.turn),
                self.weights[n].eq(mac.o[RATE_SHIFT:]),
            ]

        place, high = Counter(self.depth, "place"), Signal()
        m.d.comb += ram.addr.eq(place.value)
        with m.If(self.turn | moves(self.load) & high):
            place.advance(m)
        with m.FSM():
            with m.State("load"):
                m.d.comb += self.load.ready.eq(1)
                ram.write_byte(m, self.load.valid, high, self.load.payload)
                with m.If(self.load.valid):
                    m.d.sync += high.eq(~high)
                    with m.If(high & place.last):
                        m.next = "circulate"
            with m.State("circulate"):
                m.d.comb += ram.w_en.eq(self.turn.replicate(4)), ram.w_data.eq(self.weights)
        return m
