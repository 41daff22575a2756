"""The way into the memory's loop, and the way out."""

from typing import Any

from amaranth.hdl import Module, signed
from amaranth.lib import stream
from amaranth.lib.wiring import In, Out

from pulsear.golden.memory.stages import LoopDesign
from pulsear.hdl.block import Block
from pulsear.hdl.memory.payloads import STATE
from pulsear.hdl.parts import Counter
from pulsear.hdl.streams import moves


class Loop(Block):
    """Admits a cue, sends its states round until one has settled, and lets that one out.

    The next cue waits until then. It only steers, so it has no latency and passes a word a clock.

    Ports:
        i: the words of a cue, the first neurons first.
        o: a `STATE` for each word of the cue, and then of each state that goes round again.
        returned: a `STATE` for each word of the state that a step has made.
        recalled: the words of the settled state, in the same form as a cue's.
    """

    returned: stream.Interface
    recalled: stream.Interface

    def __init__(self, design: LoopDesign) -> None:
        self.design = design
        self.cycles = design.words  # the states' words are counted by the blocks that take them
        super().__init__(
            signed(16),
            STATE,
            returned=In(stream.Signature(STATE)),
            recalled=Out(stream.Signature(signed(16))),
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        word, state = Counter(self.design.words, "word"), self.returned.payload
        with m.If(moves(self.i) | moves(self.recalled)):
            word.advance(m)
        m.d.comb += self.recalled.payload.eq(state.neurons)
        with m.FSM():
            with m.State("admit"):
                m.d.comb += [
                    self.o.payload.neurons.eq(self.i.payload),
                    self.o.valid.eq(self.i.valid),
                    self.i.ready.eq(self.o.ready),
                ]
                with m.If(moves(self.i) & word.last):
                    m.next = "recall"
            with m.State("recall"):
                m.d.comb += self.o.payload.eq(state)
                with m.If(state.again):
                    m.d.comb += self.o.valid.eq(self.returned.valid)
                    m.d.comb += self.returned.ready.eq(self.o.ready)
                with m.Else():
                    m.d.comb += self.recalled.valid.eq(self.returned.valid)
                    m.d.comb += self.returned.ready.eq(self.recalled.ready)
                with m.If(moves(self.recalled) & word.last):
                    m.next = "admit"
        return m
