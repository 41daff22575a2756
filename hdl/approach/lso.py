"""The LSO arrays: a binary search of the ladder for the ratio of two traces."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.utils import ceil_log2

from pulsear.golden import leaky
from pulsear.golden.approach.lso import POSITION_BITS, RUNG_SHIFT, LsoDesign
from pulsear.hdl.datapath import DatapathBlock, Needs
from pulsear.hdl.parts import Counter, lookup
from pulsear.hdl.ram import rom
from pulsear.hdl.streams import moves

TRIAL_CYCLES = 4  # for each bit of a position


class Lso(DatapathBlock):
    """Keeps a step's traces, then finds how many rungs the ratio of each pair of them has passed.

    Ports:
        i: a step's 15-bit traces, channel by channel.
        o: the positions of `per_step` arrays, channel by channel.

    It takes a trace on every clock, or every second one if it shares its datapath. After the last
    it gives a position every 26 clocks, and takes nothing meanwhile. If it shares, it lets go of
    the datapath after each trial of a rung, for 31 clocks in all. The ear stalls while the blocks
    before this one wait for their turns, so a short turn here keeps the microphone's queue short.
    """

    gathers = True

    def __init__(self, design: LsoDesign, shares: bool = False) -> None:
        self.design = design
        traces = design.takes.columns
        array_turns = POSITION_BITS if shares else 1
        self.array_cycles = array_turns + TRIAL_CYCLES * POSITION_BITS + 1
        self.turns = traces + design.per_step * array_turns
        self.cycles = shares * traces + design.per_step * self.array_cycles
        needs = Needs(
            words=design.channels << ceil_log2(design.traces),
            turn=TRIAL_CYCLES if shares else self.array_cycles - 1,
        )
        super().__init__(leaky.BITS, POSITION_BITS, needs, shares)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, path = self.design, self.open_datapath(m)
        trace, filled = Counter(design.traces, "trace"), Counter(design.channels, "filled")
        array = Counter(len(design.compare), "array")
        # A step that refreshes every array ends where it began, so one counter serves both ways.
        channel = filled if design.all_at_once else Counter(design.channels, "channel")
        first, second = self._addresses(array.value, channel.value, len(trace.value))

        # The rungs are negated, so that the multiplier's sum is first - rung * second.
        # A zero is a rung that does not exist.
        rungs = [0, *(-rung for rung in design.ladder)]
        ladder = rom(m, "ladder", signed(16), rungs + [0] * ((1 << POSITION_BITS) - len(rungs)))
        positive = ~path.result[-1] & path.result[: leaky.BITS + RUNG_SHIFT].any()
        passed = ladder.data[-1] & positive

        position, trial_bit = self.o.payload, Signal(POSITION_BITS)
        just_stored = Signal()
        if self.shares:  # let go of the datapath between two traces
            m.d.sync += just_stored.eq(moves(self.i))
        m.d.comb += [
            ladder.addr.eq(position | trial_bit),
            path.addr.eq(first),
            path.w_data.eq(self.i.payload),
            path.a.eq(path.r_data),
            path.b.eq(ladder.data),
        ]
        with m.FSM():
            with m.State("Fill"):
                m.d.comb += [
                    path.wanted.eq(self.i.valid & ~just_stored),
                    self.i.ready.eq(path.granted & ~just_stored),
                    path.addr.eq(Cat(trace.value, filled.value)),
                ]
                with m.If(moves(self.i)):
                    m.d.comb += path.w_en.eq(-1)
                    trace.advance(m)
                    with m.If(trace.last):
                        filled.advance(m)
                        with m.If(filled.last):
                            m.next = "Begin"
            with m.State("Begin"):
                m.d.comb += path.wanted.eq(~just_stored)
                m.d.sync += position.eq(0), trial_bit[-1].eq(1)
                with m.If(path.wanted & path.granted):
                    m.next = "First"
            with m.State("First"):  # the rung for this trial is read meanwhile
                m.d.comb += path.wanted.eq(1), path.new_sum.eq(1), path.multiply.eq(1)
                m.d.comb += path.b.eq(1 << RUNG_SHIFT), path.addr.eq(second)
                m.next = "Second"
            with m.State("Second"):
                m.d.comb += path.wanted.eq(1), path.multiply.eq(1)
                m.next = "Add"
            with m.State("Add"):
                m.d.comb += path.wanted.eq(1)
                m.next = "Decide"
            with m.State("Decide"):  # the result still stands on the clock that ends a turn
                m.d.comb += path.wanted.eq(not self.shares)
                m.d.sync += position.eq(position | Mux(passed, trial_bit, 0))
                m.d.sync += trial_bit.eq(trial_bit >> 1)
                m.next = "Resume" if self.shares else "First"
                with m.If(trial_bit[0]):
                    m.next = "Offer"
            if self.shares:
                with m.State("Resume"):
                    m.d.comb += path.wanted.eq(1)
                    with m.If(path.granted):
                        m.next = "First"
            with m.State("Offer"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    array.advance(m)
                    with m.If(array.last):
                        channel.advance(m)
                    m.next = "Fill"
                    with m.If(design.all_at_once & ~(array.last & channel.last)):
                        m.next = "Begin"
        return m

    def _addresses(self, array: Value, channel: Value, trace_bits: int) -> tuple[Value, Value]:
        """Where an array's two traces lie. The second may be of a channel further up or down."""
        top = self.design.channels - 1
        firsts, seconds, ups = zip(*self.design.compare, strict=True)
        ups = tuple(min(max(up, -top), top) for up in ups)
        other = channel + lookup(ups, array, range(min(ups), max(ups) + 1))
        if max(ups) > 0:
            other = Mux(other > top, top, other)
        if min(ups) < 0:
            other = Mux(other < 0, 0, other)
        first, second = (lookup(traces, array, trace_bits) for traces in (firsts, seconds))
        return Cat(first, channel), Cat(second, other[: len(channel)])
