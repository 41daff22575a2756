"""From firings to packets and events."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal

from pulsear.golden.approach.events import CLASS_BITS, LAST, EventsDesign
from pulsear.hdl.approach.neurons import FIRING
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import moves


class Events(Block):
    """CONP's output in, packets out. A clock for each neuron, 1 more a round and 2 more a tick.

    `load` takes each competitive neuron's class first.
    """

    def __init__(self, design: EventsDesign) -> None:
        self.design = design
        self.cycles = design.neurons + 4
        super().__init__(FIRING, 9, has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, firing = self.design, self.i.payload
        neuron, tick = Counter(design.neurons, "neuron"), Counter(design.tick, "tick")
        # The RAM's output register keeps the class of the last neuron to fire.
        m.submodules.labels = labels = StateRam(CLASS_BITS, design.neurons)
        m.d.comb += [
            labels.w_addr.eq(neuron.value),
            labels.w_en.eq(self.load.ready),
            labels.w_data.eq(self.load.payload),
            labels.r_addr.eq(neuron.value),
            labels.r_en.eq(self.i.valid & firing.fired),
        ]
        fired, one, several = Signal(), Signal(), Signal()
        vote, present, challenger = (
            Signal(CLASS_BITS, name=n) for n in ("vote", "present", "challenger")
        )
        lead = Signal(range(max(design.start, design.stop)))

        with m.FSM():
            with m.State("Load"):
                m.d.comb += self.load.ready.eq(1)
                with m.If(moves(self.load)):
                    neuron.advance(m)
                    with m.If(neuron.last):
                        m.next = "Gate"
            with m.State("Gate"):
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += [fired.eq(0), one.eq(0), several.eq(0)]
                with m.If(self.i.valid):
                    m.next = "Neurons"
            with m.State("Neurons"):
                m.d.comb += [
                    self.o.valid.eq(self.i.valid & firing.fired),
                    self.o.payload.eq(neuron.value),
                    self.i.ready.eq(self.o.ready | ~firing.fired),
                ]
                with m.If(moves(self.i)):
                    neuron.advance(m)
                    m.d.sync += [
                        fired.eq(fired | firing.fired),
                        one.eq(one | firing.above),
                        several.eq(several | one & firing.above),
                    ]
                    with m.If(neuron.last):
                        m.next = "Vote"
            with m.State("Vote"):
                tick.advance(m)
                with m.If(fired & ~several):
                    m.d.sync += vote.eq(labels.r_data)
                m.next = "Gate"
                with m.If(tick.last):
                    m.next = "Decide"
            with m.State("Decide"):
                with m.If((vote != present) & ((vote == challenger) | (lead == 0))):
                    m.d.sync += [challenger.eq(vote), lead.eq(lead + 1)]
                    with m.If(lead == Mux(present, design.stop - 1, design.start - 1)):
                        m.d.sync += [present.eq(vote), lead.eq(0)]
                with m.Elif(lead != 0):
                    m.d.sync += lead.eq(lead - 1)
                m.next = "Report"
            with m.State("Report"):
                m.d.comb += [self.o.valid.eq(1), self.o.payload.eq(LAST | present)]
                m.d.sync += vote.eq(0)
                with m.If(self.o.ready):
                    m.next = "Gate"
        return m
