"""The few things that every block does with streams."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import C, Cat, Module, Signal, Value, ValueLike
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

# What a core gives: the bytes of packets. Golden holds the same nine bits in an integer.
PACKET = data.StructLayout({"data": 8, "last": 1})


def moves(link: stream.Interface) -> Value:
    """Whether a transfer happens on this clock."""
    return link.valid & link.ready


def watched(shape: Any) -> wiring.Member:
    """An output that is only there to be compared with golden. It cannot be stalled."""
    return Out(stream.Signature(shape, always_ready=True))


def offer(m: Module, link: stream.Interface, when: ValueLike, payload: Any = None) -> None:
    """The stream register: `link` is valid from the clock after `when` until it is taken.

    `when` may be high only while the link is empty or being taken. Without a `payload`, the caller
    keeps one steady elsewhere, such as in the output register of a RAM or a multiplier.
    """
    with m.If(when):
        m.d.sync += link.valid.eq(1)
        if payload is not None:
            m.d.sync += link.payload.eq(payload)
    with m.Elif(link.ready):
        m.d.sync += link.valid.eq(0)


def link(m: Module, source: Any, sink: Any, what: str) -> None:
    """Connect two streams. `wiring.connect` compares only widths; this also signs and fields."""
    given, taken = source.payload.shape(), sink.payload.shape()
    if given != taken:
        raise TypeError(f"{what} carries {given!r}, but its taker wants {taken!r}")
    wiring.connect(m, source, sink)


def share_load(m: Module, load: stream.Interface, takers: Sequence[stream.Interface]) -> None:
    """Give each byte of `load` to the first of these `load` ports that still wants any."""
    wanted: Value = C(0)
    for taker in takers:
        m.d.comb += taker.payload.eq(load.payload), taker.valid.eq(load.valid & ~wanted)
        wanted = wanted | taker.ready
    m.d.comb += load.ready.eq(wanted)


class Fork(wiring.Component):
    """Gives every word of `i` to each of the streams `o`. No latency, and a word on every clock.

    A word leaves `i` once all of them have taken it.
    """

    i: stream.Interface
    o: list[stream.Interface]

    def __init__(self, shape: Any, ways: int) -> None:
        signature = stream.Signature(shape)
        super().__init__({"i": In(signature), "o": Out(signature).array(ways)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        served = [Signal(name=f"served{n}") for n in range(len(self.o))]
        ways = list(zip(self.o, served, strict=True))
        m.d.comb += self.i.ready.eq(Cat(way.ready | done for way, done in ways).all())
        for way, done in ways:
            m.d.comb += way.payload.eq(self.i.payload), way.valid.eq(self.i.valid & ~done)
            m.d.sync += done.eq((done | moves(way)) & ~moves(self.i))
        return m
