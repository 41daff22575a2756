"""The delay line: a ring of packed counts in bulk RAM."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed
from amaranth.utils import exact_log2

from pulsear.golden.approach.delay import DelayDesign
from pulsear.hdl.datapath import DatapathBlock, Needs
from pulsear.hdl.parts import Counter, lookup, register
from pulsear.hdl.ram import BULK_BITS
from pulsear.hdl.streams import moves, offer

NIBBLE = 4  # the least that bulk RAM can write


class Delay(DatapathBlock):
    """Gives each channel's count as it was at several earlier steps, and 0 before the start.

    Ports:
        i: each channel's count in turn. It is taken with its last tap, so it needs no register.
        o: for each of those, the count at every tap.

    It takes 1 clock to store a count and 3 for each tap. The first tap follows by 3 clocks.
    """

    def __init__(self, design: DelayDesign, shares: bool = False) -> None:
        self.design = design
        self.offsets = [tap * design.channels for tap in design.taps]  # in counts
        self.index_bits = exact_log2(design.per_word)  # that choose a count within a word
        self.ring_bits = max(max(self.offsets).bit_length(), self.index_bits + 1)
        self.turns = design.channels * (1 + len(design.taps))
        self.cycles = design.channels * (1 + 3 * len(design.taps))
        needs = Needs(1 << self.ring_bits - self.index_bits, turn=2, multiplies=False, bulk=True)
        super().__init__(design.bits, design.bits, needs, shares)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        path, field = self.open_datapath(m), BULK_BITS // self.design.per_word
        head, wrapped = Signal(self.ring_bits), Signal()
        tap, place = Counter(len(self.offsets), "tap"), Signal(signed(self.ring_bits + 1))
        back = Signal.like(place)
        m.d.comb += place.eq(head + back), path.addr.eq(place[self.index_bits :])
        with m.If(moves(self.i)):
            m.d.sync += Cat(head, wrapped).eq(head + 1 | wrapped << len(head))

        # Counts narrower than a nibble gather in `recent`; the nibble's last write is the whole.
        lane = max(field, NIBBLE)
        count, recent = Signal(field), Signal(lane - field)
        gathered = Cat(recent, count)
        chosen_lane = head[exact_log2(lane // field) : self.index_bits]
        m.d.comb += count.eq(self.i.payload), path.w_data.eq(gathered.replicate(BULK_BITS // lane))

        # These follow the address by a clock, as the RAM's data do.
        index, before_start = register(self.index_bits, "index"), register(1, "before_start")
        m.d.sync += index.eq(place), before_start.eq(place[-1] & ~wrapped)
        delayed = Mux(before_start, 0, path.r_data.word_select(index, field))
        if lane > field:  # the newest count has not yet reached its place within the nibble
            undelayed = lookup([offset == 0 for offset in self.offsets], tap.value, 1)
            delayed = Mux(undelayed, count, delayed)

        with m.FSM() as fsm:
            with m.State("Store"):
                m.d.comb += path.wanted.eq(self.i.valid)
                with m.If(path.wanted & path.granted):
                    m.d.comb += path.w_en.eq(
                        Cat(chosen_lane == n * NIBBLE // lane for n in range(4))
                    )
                    m.d.sync += recent.eq(gathered[field:])
                    m.next = "Read"
            with m.State("Read"):
                m.d.comb += path.wanted.eq(~self.o.valid)
                m.d.comb += back.eq(lookup([-n for n in self.offsets], tap.value, back.shape()))
                with m.If(path.wanted & path.granted):
                    m.next = "Give"
            with m.State("Give"):
                tap.advance(m)
                m.next = "Read"
                with m.If(tap.last):
                    m.d.comb += self.i.ready.eq(1)
                    m.next = "Store"
        offer(m, self.o, fsm.ongoing("Give"), delayed)
        return m
