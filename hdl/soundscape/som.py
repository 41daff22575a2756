"""The search for the best-matching unit, with dynamic learning folded into it."""

from typing import Any

import numpy as np
from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import stream

from pulsear.golden.soundscape.grid import SIDE_BITS
from pulsear.golden.soundscape.som import DISTANCE_BITS, SPARE, WORDS, SomDesign
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter, register
from pulsear.hdl.ram import StateRam, rom
from pulsear.hdl.soundscape.beat import Beat
from pulsear.hdl.soundscape.drum import Drum, difference
from pulsear.hdl.soundscape.trigger import Trigger

# Slots from reading a node's weights to squaring their differences, and to storing the sum.
SQUARED, STORED = 1, 3
FIELDS = {"next": 8, "read": 8, "stored": 8}  # codes of nodes
FLAGS = "start", "best", "squaring", "storing", "first", "end"


def _plan(design: SomDesign) -> list[dict[str, int]]:
    codes = dict(enumerate(design.grid.codes().tolist(), SPARE[0]))
    return [
        {
            "next": codes.get(slot + 1, 0),
            "read": codes.get(slot, 0),
            "stored": codes.get(slot - STORED, 0),
            "start": slot == 0,
            "best": slot == 1,
            "squaring": slot - SQUARED in codes,
            "storing": slot - STORED in codes,
            "first": slot - STORED == SPARE[0],
            "end": slot == design.slots - 1,
        }
        for slot in range(design.slots)
    ]


def _rates(design: SomDesign) -> list[int]:
    """Minus the rate, by a node's offset from the winner, the winner's row parity and learning."""
    offsets = np.fft.fftfreq(1 << SIDE_BITS, 1 / (1 << SIDE_BITS)).astype(np.int64)
    odd, down, across = np.meshgrid([0, 1], offsets, offsets, indexing="ij")
    half_steps = 2 * across + (odd + down) % 2 - odd
    rates = design.rate_at((half_steps**2 + 3 * down**2) // 4, odd + down).ravel()
    return [0] * len(rates) + (-rates).tolist()


class Som(Block):
    """Words of two features in; after each vector, its least squared distance and every node's.

    Each word meets all the nodes as it arrives, 2 clocks a node, and adds to their sums. On the way
    the weights learn from the vector before. After the last word one more round sends the results,
    `match` first. `load` takes the thresholds and the weights.

    Attributes:
        match: the trigger's bytes.
        weights: each word of the map as it is compared, for simulation.
    """

    def __init__(self, design: SomDesign) -> None:
        self.design = design
        self.cycles = 2 * design.slots
        self.match = stream.Signature(8).create()
        self.match.ready = Signal(init=1)  # the block also works with nobody listening
        self.weights = stream.Signature(signed(16), always_ready=True).create()
        super().__init__(signed(16), DISTANCE_BITS + 1, has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        m.submodules.drum = drum = Drum(WORDS * design.slots)
        m.submodules.trigger = trigger = Trigger()
        m.submodules.previous = previous = StateRam(16, WORDS)
        m.submodules.sums = sums = StateRam(DISTANCE_BITS, int(design.grid.codes()[-1]) + 1)
        beat = Beat(m, FIELDS | dict.fromkeys(FLAGS, 1), _plan(design))
        plan, word = beat.plan, Counter(WORDS + 1, "word")
        sending, first_word = Signal(), Signal(init=1)
        leader, winner = register(8, "leader"), register(8, "winner")

        m.d.comb += [
            trigger.load.payload.eq(self.load.payload),
            trigger.load.valid.eq(self.load.valid),
            drum.load.payload.eq(self.load.payload),
            drum.load.valid.eq(self.load.valid & ~trigger.load.ready),
            self.load.ready.eq(drum.load.ready),
        ]

        # The rounds: one for each word, and one that sends.
        offers = plan.best | plan.squaring
        sent = Mux(plan.start, trigger.i.ready, self.o.ready | ~offers)
        m.d.comb += [
            beat.go.eq(Mux(sending, sent, self.i.valid & ~drum.load.ready)),
            drum.turn.eq(beat.second & ~sending & self.i.valid & ~drum.load.ready),
            self.i.ready.eq(beat.second & plan.end & ~sending),
        ]
        with m.If(beat.write & plan.end):
            word.advance(m)
            m.d.sync += first_word.eq(sending), sending.eq(word.value & (WORDS - 1) == WORDS - 1)

        # Learning from the vector before.
        rates = rom(m, "rates", signed(8), _rates(design))
        halves = [(plan.next[at:] - winner[at:])[:SIDE_BITS] for at in (0, SIDE_BITS)]
        m.d.comb += [
            rates.addr.eq(Cat(*halves, winner[SIDE_BITS], trigger.learning)),
            rates.en.eq(beat.read),
            previous.r_addr.eq(word.value),
            previous.w_addr.eq(word.value),
            previous.w_en.eq(self.i.ready),
            previous.w_data.eq(self.i.payload),
            drum.target.eq(previous.r_data),
            drum.rate.eq(rates.data),
            self.weights.payload.eq(~drum.word),
            self.weights.valid.eq(drum.turn & plan.squaring),
        ]

        total = self._sum(m, beat, drum, sums.r_data)
        m.d.comb += [
            sums.r_addr.eq(Mux(plan.start, leader, plan.read)),
            sums.r_en.eq(beat.read),
            sums.blank.eq(first_word),
            sums.w_addr.eq(plan.stored),
            sums.w_en.eq(drum.turn & plan.storing),
            sums.w_data.eq(total),
        ]

        # Every round finds its least sum, and the last round's is the answer.
        least, better = register(DISTANCE_BITS, "least"), Signal()
        m.d.sync += better.eq(sums.w_en & (plan.first | (total < least)))
        with m.If(better):
            m.d.sync += least.eq(total), leader.eq(plan.stored)
        with m.If(sending):
            m.d.sync += winner.eq(leader)

        m.d.comb += [
            trigger.i.payload.eq(least),
            trigger.i.valid.eq(sending & beat.second & plan.start),
            trigger.unit.eq(winner),
            self.match.payload.eq(trigger.o.payload),
            self.match.valid.eq(trigger.o.valid),
            trigger.o.ready.eq(self.match.ready),
            self.o.payload.eq(Cat(sums.r_data, plan.best)),
            self.o.valid.eq(sending & beat.second & offers),
        ]
        return m

    def _sum(self, m: Module, beat: Beat, drum: Drum, so_far: Value) -> Value:
        """A node's sum with two more squares. The second multiplier runs a slot behind."""
        m.submodules.square0, m.submodules.square1 = macs = Mac(), Mac()
        takes = drum.turn, beat.read
        for byte, (mac, take, c) in enumerate(zip(macs, takes, (so_far, macs[0].o), strict=True)):
            error = Signal(signed(9), name=f"error{byte}")
            m.d.comb += [
                error.eq(difference(self.i.payload, drum.word, byte)),
                mac.a.eq(error),
                mac.b.eq(error),
                mac.c.eq(c),
                mac.take.eq(take),
                mac.take_c.eq(drum.turn),
                mac.update.eq(beat.read),
            ]
        return macs[1].o[:DISTANCE_BITS]
