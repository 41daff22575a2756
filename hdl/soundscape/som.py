"""The search for the best-matching unit, with dynamic learning folded into it."""

from typing import Any

import numpy as np
from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import Out

from pulsear.golden.soundscape.grid import SIDE_BITS
from pulsear.golden.soundscape.som import DISTANCE_BITS, RATE_SHIFT, SPARE, WORDS, SomDesign
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter, register
from pulsear.hdl.ram import StateRam, rom
from pulsear.hdl.soundscape.schedule import Schedule
from pulsear.hdl.soundscape.trigger import Trigger
from pulsear.hdl.soundscape.weight_ring import PAIR, WeightRing
from pulsear.hdl.streams import share_load, watched

DISTANCE = data.StructLayout({"squared": DISTANCE_BITS, "best": 1})
CODE = data.StructLayout({"column": SIDE_BITS, "row": SIDE_BITS})  # of a node
# Slots from reading a node's weights to squaring their differences, and to storing the sum.
SQUARED, STORED = 1, 3
PLAN = data.StructLayout(
    {
        "next_node": CODE.size,  # whose weights the next slot reads
        "node": CODE.size,  # whose weights this slot reads, and whose sum the next one does
        "stored_node": CODE.size,  # whose sum this slot stores
        "squaring": 1,  # whether a node, and not a spare slot, is at that step
        "storing": 1,
        "storing_first": 1,
        "gives_match": 1,  # in the round that gives the results
        "gives_best": 1,
        "end": 1,  # of a round
    }
)


def _plan(design: SomDesign) -> list[dict[str, int]]:
    codes = dict(enumerate(design.grid.codes().tolist(), SPARE[0]))  # by the slot that reads each
    return [
        {
            "next_node": codes.get(slot + 1, 0),
            "node": codes.get(slot, 0),
            "stored_node": codes.get(slot - STORED, 0),
            "squaring": slot - SQUARED in codes,
            "storing": slot - STORED in codes,
            "storing_first": slot - STORED == SPARE[0],
            "gives_match": slot == 0,
            "gives_best": slot == 1,
            "end": slot == design.slots - 1,
        }
        for slot in range(design.slots)
    ]


def _rates(design: SomDesign) -> list[int]:
    """By whether the winner's row is odd, then a node's rows and its columns from the winner."""
    half = 1 << (SIDE_BITS - 1)
    offsets = [*range(half), *range(-half, 0)]  # in the order of their two's complements
    odd, down, across = np.meshgrid([0, 1], offsets, offsets, indexing="ij")
    half_steps = 2 * across + (odd + down) % 2 - odd
    return design.rate_at((half_steps**2 + 3 * down**2) // 4, odd + down).ravel().tolist()


class Som(Block):
    """Finds a vector's squared distance from every node, while the map learns the vector before.

    Each word has a round in which it meets all the nodes, two clocks each, and adds to their sums.
    It is taken as that round ends. After a vector's last word, one more round gives the results.

    Ports:
        load: the `Trigger`'s thresholds, and then the `WeightRing`'s words.
        i: signed 16-bit words, each a `PAIR` of features.
        match: the `Trigger`'s bytes for each vector. They must be taken before `o` can start.
        o: a `DISTANCE` for the least, marked as `best`, and then one for each node, row by row.
        weights: each word of the map as it is compared, node by node. It cannot be stalled.
    """

    match: stream.Interface
    weights: stream.Interface

    def __init__(self, design: SomDesign) -> None:
        self.design = design
        self.cycles = 2 * design.slots * (WORDS + 1) + Trigger.cycles
        super().__init__(
            signed(16),
            DISTANCE,
            has_weights=True,
            match=Out(stream.Signature(8)),
            weights=watched(signed(16)),
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        m.submodules.schedule = schedule = Schedule(PLAN, _plan(design))
        m.submodules.ring = ring = WeightRing(WORDS * design.slots)
        m.submodules.trigger = trigger = Trigger()
        m.submodules.sums = sums = StateRam(DISTANCE_BITS, int(design.grid.codes()[-1]) + 1)
        share_load(m, self.load, [trigger.load, ring.load])
        wiring.connect(m, trigger.o, wiring.flipped(self.match))
        plan, word = schedule.plan, Counter(WORDS, "word")
        least, leader = register(DISTANCE_BITS, "least"), register(CODE.size, "leader")
        winner = register(CODE.size, "winner")  # of the vector before
        learning = Signal()  # from that vector
        with m.If(trigger.decision.valid):
            m.d.sync += learning.eq(trigger.decision.payload)

        round_ends = schedule.write & plan.end
        with m.FSM() as fsm:
            with m.State("search"):
                m.d.comb += [
                    schedule.go.eq(self.i.valid & ~self.load.ready),
                    ring.turn.eq(schedule.write),
                    self.i.ready.eq(round_ends),
                ]
                with m.If(round_ends):
                    word.advance(m)
                    with m.If(word.last):
                        m.next = "give"
            with m.State("give"):
                m.d.sync += winner.eq(leader)
                with m.If(plan.gives_match):
                    m.d.comb += trigger.i.valid.eq(schedule.waiting)
                    m.d.comb += schedule.go.eq(trigger.i.ready)
                with m.Elif(plan.gives_best | plan.squaring):
                    m.d.comb += self.o.valid.eq(schedule.waiting), schedule.go.eq(self.o.ready)
                with m.Else():
                    m.d.comb += schedule.go.eq(1)
                with m.If(round_ends):
                    m.next = "search"

        self._learn(m, schedule, ring, word.value, winner, learning)
        total = self._sum(m, schedule, ring, sums.r_data)
        m.d.comb += [
            sums.r_addr.eq(plan.node),
            sums.r_en.eq(schedule.read),
            sums.blank.eq(fsm.ongoing("search") & (word.value == 0)),
            sums.w_addr.eq(plan.stored_node),
            sums.w_en.eq(ring.turn & plan.storing),
            sums.w_data.eq(total),
        ]

        # Every round finds its least sum, and the last round's is the answer. A sum and its row of
        # the plan both outlast their slot by a clock, which takes the comparison off their path.
        better = Signal()
        m.d.sync += better.eq(sums.w_en & (plan.storing_first | (total < least)))
        with m.If(better):
            m.d.sync += least.eq(total), leader.eq(plan.stored_node)

        m.d.comb += [
            trigger.i.payload.squared.eq(least),
            trigger.i.payload.unit.eq(leader),
            self.o.payload.squared.eq(Mux(plan.gives_best, least, sums.r_data)),
            self.o.payload.best.eq(plan.gives_best),
            self.weights.payload.eq(ring.weights),
            self.weights.valid.eq(ring.turn & plan.squaring),
        ]
        return m

    def _learn(
        self,
        m: Module,
        schedule: Schedule,
        ring: WeightRing,
        word: Value,
        winner: Value,
        learning: Value,
    ) -> None:
        """Move the nodes near the last winner towards the last vector, which is kept for this."""
        m.submodules.previous = previous = StateRam(16, WORDS)
        rates = rom(m, "rates", RATE_SHIFT, _rates(self.design))
        node, centre = CODE(schedule.plan.next_node), CODE(winner)
        across, down = node.column - centre.column, node.row - centre.row
        m.d.comb += [
            rates.addr.eq(Cat(across[:SIDE_BITS], down[:SIDE_BITS], centre.row[0])),
            rates.en.eq(schedule.read),
            previous.r_addr.eq(word),
            previous.w_addr.eq(word),
            previous.w_en.eq(self.i.ready),
            previous.w_data.eq(self.i.payload),
            ring.target.eq(previous.r_data),
            ring.rate.eq(Mux(learning, rates.data, 0)),
        ]

    def _sum(self, m: Module, schedule: Schedule, ring: WeightRing, so_far: Value) -> Value:
        """A node's sum with two more squares. The second multiplier adds to the first's result."""
        features = PAIR(self.i.payload.as_unsigned())
        for n, take in enumerate((ring.turn, schedule.read)):  # so it takes its factors later
            m.submodules[f"square{n}"] = mac = Mac()
            error = Signal(signed(9), name=f"error{n}")
            m.d.comb += [
                error.eq(features[n] - ring.weights[n]),
                mac.a.eq(error),
                mac.b.eq(error),
                mac.c.eq(so_far),
                mac.take.eq(take),
                mac.take_c.eq(ring.turn),
                mac.update.eq(schedule.read),
            ]
            so_far = mac.o
        return so_far[:DISTANCE_BITS]
