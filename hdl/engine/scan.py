"""The engine's first part: listing the inputs of a place that are not silent."""

from typing import Any

from amaranth.hdl import Module, Signal, Value
from amaranth.lib import data

from pulsear.golden.engine.memory import OFFSET_BITS, SPAN_WORDS
from pulsear.hdl.engine.stores import Stores
from pulsear.hdl.parts import Counter

SPAN_CYCLES = 3  # beside one for each of its words
SECOND_WORD = data.StructLayout({"offset": OFFSET_BITS, "ends_place": 1, "ends_layer": 1})


def scan(m: Module, stores: Stores, start: Value) -> tuple[Value, Value]:
    """After `start`, go through the next place's spans and fill `stores.active`.

    Returns the last clock of that, and whether the place is its layer's last.
    """
    fetched, source = stores.weights.r_data, stores.source[: len(stores.neuron)]
    span_word = Counter(SPAN_WORDS * stores.layout.spans, "span_word")
    span: Any = Signal(SECOND_WORD, reset_less=True)

    # A word that was asked for on the clock before goes on the list, unless it is silent.
    arrived = Signal()
    entry: Any = Signal(stores.entry)
    offset = span.offset[: len(entry.offset)]
    m.d.comb += [
        entry.offset.eq(offset),
        entry.pulses.eq(stores.word),
        stores.active.w_addr.eq(stores.listed),
        stores.active.w_data.eq(entry),
        stores.active.w_en.eq(arrived & (entry.pulses != 0)),
    ]
    with m.If(arrived):
        m.d.sync += offset.eq(offset + stores.setting(lambda layer: layer.weight_bits // 8))
    with m.If(start):
        m.d.sync += stores.listed.eq(0)
    with m.Elif(stores.active.w_en):
        m.d.sync += stores.listed.eq(stores.listed + 1)

    with m.FSM(name="scan") as fsm:
        with m.State("Idle"), m.If(start):
            m.next = "AskSpan"
        with m.State("AskSpan"):
            span_word.advance(m)
            m.next = "FirstSource"
        with m.State("FirstSource"):
            span_word.advance(m)
            m.d.sync += source.eq(fetched)
            m.next = "Offset"
        with m.State("Offset"):
            m.d.sync += span.eq(fetched)
            m.next = "Words"
        with m.State("Words"):  # the span's last source stays at the RAM's output
            m.d.comb += stores.state.addr.eq(source)
            m.d.sync += stores.source.eq(stores.source + 1)
            with m.If(source == fetched[: len(source)]):
                span_word.advance(m)
                m.next = "AskSpan"
                with m.If(span.ends_place):
                    m.next = "LastWord"
        with m.State("LastWord"):
            m.next = "Idle"

    m.d.sync += arrived.eq(fsm.ongoing("Words"))
    with m.If(~fsm.ongoing("Idle")):
        m.d.comb += stores.weights.addr.eq(span_word.value)
    return fsm.ongoing("LastWord"), span.ends_layer
