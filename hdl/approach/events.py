"""From firings to packets and events."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from pulsear.golden.approach.events import CLASS_BITS, EventsDesign
from pulsear.hdl.approach.neurons import FIRING
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter, lookup
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import PACKET, moves


class Events(Block):
    """Passes on the firings, and decides once a tick which class each group reports.

    Ports:
        load: each competitive neuron's class.
        i: CONP's output: group by group, the gate and then each competitive neuron.
        o: the number of each neuron that fires. In a tick's last round each group's are followed
            by its report, which is the `last` of a packet: the group's number, then its class.

    A firing goes straight through. It takes a clock for each neuron, 1 more for each group, and 2
    more for each report.
    """

    def __init__(self, design: EventsDesign) -> None:
        self.design = design
        self.cycles = design.groups * (design.tick * (design.neurons + 2) + 2)
        super().__init__(FIRING, PACKET, has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, firing = self.design, self.i.payload
        group, tick = Counter(design.groups, "group"), Counter(design.tick, "tick")
        number = Counter(design.groups * design.neurons, "number")  # across all groups
        last_numbers = range(design.neurons - 1, design.groups * design.neurons, design.neurons)

        # The RAM's output register keeps the class of the last neuron to fire.
        m.submodules.labels = labels = StateRam(CLASS_BITS, design.groups * design.neurons)
        m.d.comb += [
            labels.w_addr.eq(number.value),
            labels.w_en.eq(self.load.ready),
            labels.w_data.eq(self.load.payload),
            labels.r_addr.eq(number.value),
            labels.r_en.eq(self.i.valid & firing.fired),
        ]
        any_fired, one_above, several_above = Signal(), Signal(), Signal()
        # The groups' tallies go round a ring, so that the present group's is always the first.
        classes = dict.fromkeys(["vote", "present", "challenger"], CLASS_BITS)
        layout = data.StructLayout(classes | {"lead": range(max(design.starts + design.stops))})
        tallies: Any = Signal(data.ArrayLayout(layout, design.groups))
        tally = tallies[0]

        def next_group() -> None:
            group.advance(m)
            with m.If(group.last):
                tick.advance(m)
            m.next = "Gate"

        with m.FSM():
            with m.State("Load"):
                m.d.comb += self.load.ready.eq(1)
                with m.If(self.load.valid):
                    number.advance(m)
                    with m.If(number.last):
                        m.next = "Gate"
            with m.State("Gate"):
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += any_fired.eq(0), one_above.eq(0), several_above.eq(0)
                with m.If(self.i.valid):
                    m.d.sync += tallies.eq(tallies.as_value().rotate_right(layout.size))
                    m.next = "Neurons"
            with m.State("Neurons"):
                m.d.comb += [
                    self.o.valid.eq(self.i.valid & firing.fired),
                    self.o.payload.data.eq(number.value),
                    self.i.ready.eq(self.o.ready | ~firing.fired),
                ]
                with m.If(moves(self.i)):
                    number.advance(m)
                    m.d.sync += any_fired.eq(any_fired | firing.fired)
                    with m.If(firing.above):
                        m.d.sync += one_above.eq(1), several_above.eq(one_above)
                    with m.If(number.value.matches(*last_numbers)):
                        m.next = "Vote"
            with m.State("Vote"):
                with m.If(any_fired & ~several_above):
                    m.d.sync += tally.vote.eq(labels.r_data)
                with m.If(tick.last):
                    m.next = "Decide"
                with m.Else():
                    next_group()
            with m.State("Decide"):
                self._decide(m, tally, group.value)
                m.next = "Report"
            with m.State("Report"):
                m.d.comb += [
                    self.o.valid.eq(1),
                    self.o.payload.data.eq(Cat(tally.present, group.value)),
                    self.o.payload.last.eq(1),
                ]
                m.d.sync += tally.vote.eq(0)
                with m.If(self.o.ready):
                    next_group()
        return m

    def _decide(self, m: Module, tally: Any, group: Value) -> None:
        """Count the tick's vote for or against the challenger."""
        start, stop = (
            lookup([lead - 1 for lead in leads], group, len(tally.lead))
            for leads in (self.design.starts, self.design.stops)
        )
        challenges = (tally.vote == tally.challenger) | (tally.lead == 0)
        with m.If((tally.vote != tally.present) & challenges):
            m.d.sync += tally.challenger.eq(tally.vote), tally.lead.eq(tally.lead + 1)
            with m.If(tally.lead == Mux(tally.present, stop, start)):
                m.d.sync += tally.present.eq(tally.vote), tally.lead.eq(0)
        with m.Elif(tally.lead != 0):
            m.d.sync += tally.lead.eq(tally.lead - 1)
