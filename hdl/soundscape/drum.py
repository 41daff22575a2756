"""The map's weights, circulating through SPRAM and the learning rule."""

from typing import Any

from amaranth.hdl import C, Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pulsear.golden.soundscape.som import RATE_SHIFT
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import BulkRam
from pulsear.hdl.streams import moves


def difference(x: Value, inverted_weight: Value, byte: int) -> Value:
    """x - w for one byte of each word, on an adder with no inverters before it."""
    return x.word_select(byte, 8).as_signed() + inverted_weight.word_select(byte, 8).as_signed() + 1


class Drum(wiring.Component):
    """A ring of words, two inverted weights each, that moves on by one with every `turn`.

    A word is read, moved by `rate` towards `target`, and written over its successor as that is
    read. So one counter is all the addressing, and learning costs no clock of its own. Turns are at
    least two clocks apart.

    Attributes:
        rate: minus the learning rate, for the word that this turn reads.
        word: the one that the turn before read, after learning.
    """

    load: stream.Interface
    turn: Signal
    target: Signal
    rate: Signal
    word: Signal

    def __init__(self, length: int) -> None:
        self.depth = length - 1  # one word is in the multipliers
        super().__init__(
            {
                "load": In(stream.Signature(8)),
                "turn": In(1),
                "target": In(16),
                "rate": In(signed(8)),
                "word": Out(16),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.weights = ram = BulkRam(self.depth)
        place, high, loaded = Counter(self.depth, "place"), Signal(), Signal()
        macs = Mac(), Mac()
        for byte, mac in enumerate(macs):
            m.submodules[f"learn{byte}"] = mac
            just_under_half = C((1 << (RATE_SHIFT - 1)) - 1, RATE_SHIFT)  # rounds w up, inverted
            m.d.comb += [
                mac.a.eq(difference(self.target, ram.r_data, byte)),
                mac.b.eq(self.rate),
                mac.c.eq(Cat(just_under_half, ram.r_data.word_select(byte, 8))),
                mac.take.eq(self.turn),
                mac.take_c.eq(self.turn),
            ]
        halves = (self.turn | ~loaded & half for half in (~high, high))
        m.d.comb += [
            self.word.eq(Cat(mac.o[RATE_SHIFT:][:8] for mac in macs)),
            self.load.ready.eq(~loaded),
            ram.addr.eq(place.value),
            ram.w_en.eq(Cat(half.replicate(2) for half in halves)),
            ram.w_data.eq(Mux(loaded, self.word, self.load.payload.replicate(2))),
        ]
        with m.If(moves(self.load)):
            m.d.sync += high.eq(~high), loaded.eq(high & place.last)
        with m.If(self.turn | moves(self.load) & high):
            place.advance(m)
        return m
