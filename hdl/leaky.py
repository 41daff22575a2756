"""A bank of leaky integrators, one after another on the same datapath."""

from typing import Any

from amaranth.hdl import Cat, Module, Shape, Signal, Value, signed
from amaranth.lib.wiring import Out
from amaranth.utils import ceil_log2

from pulsear.golden.leaky import BITS, LeakyDesign
from pulsear.hdl.datapath import DatapathBlock, Needs
from pulsear.hdl.parts import Counter, lookup, register
from pulsear.hdl.ram import BULK_BITS
from pulsear.hdl.streams import moves, offer

SUM_BITS = 32  # of the multiplier's own adder


def _needs_no_multiplier(design: LeakyDesign) -> bool:
    """One short rate with few bits set is a few narrow adders, which spares a multiplier."""
    rate = design.rates[0]
    return len(set(design.rates)) == 1 and rate.bit_count() <= 3 and design.shift <= 8


class Leaky(DatapathBlock):
    """Each slot's state moves a share of the way towards its input.

    Ports:
        i: a value of `input_bits` for each slot in turn.
        o: the same slots' 15-bit values. The next input is taken only after this has gone.
        slot: whose turn it is. It advances as the output is taken.
        fresh: high until every slot has had its first turn after a reset.

    Latency is 3 clocks, and it takes a value every 4. A shared RAM holds a state in several words:
    that adds 2 clocks for each further word, and 1 for an output register.
    """

    slot: Signal
    fresh: Signal

    def __init__(self, design: LeakyDesign, shares: bool = False) -> None:
        self.design = design
        self.state_shape = Shape(BITS + design.shift, design.signed)
        word_bits = BULK_BITS if shares else self.state_shape.width
        self.parts = -(-self.state_shape.width // word_bits)
        needs = Needs(
            words=design.slots << ceil_log2(self.parts),
            turn=2 * self.parts + 2,
            word_bits=word_bits,
            multiplies=shares or not _needs_no_multiplier(design),
        )
        self.value_cycles = needs.turn + shares
        self.turns, self.cycles = design.slots, design.slots * self.value_cycles
        super().__init__(
            Shape(design.input_bits, design.signed),
            Shape(BITS, design.signed),
            needs,
            shares,
            slot=Out(range(design.slots)),
            fresh=Out(1, init=1),
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, path = self.design, self.open_datapath(m)
        slot, part = Counter(design.slots, "slot"), Counter(self.parts, "part")
        kind = Counter(len(design.rates) if len(set(design.rates)) > 1 else 1, "kind")
        with m.If(moves(self.o)):
            slot.advance(m)
            kind.advance(m)
            with m.If(slot.last):
                m.d.sync += self.fresh.eq(0)

        # A state's words are read lowest first, so the last one is still at the RAM's output.
        earlier = register(self.needs.word_bits * (self.parts - 1), "earlier_words")
        state, begin = Signal(self.state_shape), Signal()
        m.d.sync += earlier.eq(Cat(earlier, path.r_data)[self.needs.word_bits :])
        m.d.comb += state.eq(Cat(earlier, path.r_data))
        new = self._follow(m, path, state, kind.value, begin)
        m.d.comb += [
            self.slot.eq(slot.value),
            path.addr.eq(Cat(part.value, slot.value)),
            path.blank.eq(self.fresh),
            path.w_data.eq(new.as_unsigned().word_select(part.value, self.needs.word_bits)),
        ]

        with m.FSM() as fsm:
            with m.State("Read"):
                m.d.comb += path.wanted.eq(self.i.valid & ~self.o.valid)
                with m.If(path.wanted & path.granted):
                    part.advance(m)
                    with m.If(part.last):
                        m.next = "Multiply"
            with m.State("Multiply"):
                m.d.comb += path.wanted.eq(1), begin.eq(1), self.i.ready.eq(1)
                m.next = "Add"
            with m.State("Add"):
                m.d.comb += path.wanted.eq(1)
                m.next = "Write"
            with m.State("Write"):
                m.d.comb += path.wanted.eq(1), path.w_en.eq(-1)
                part.advance(m)
                with m.If(part.last):
                    m.next = "Read"

        if self.shares:  # the multiplier goes to the next block, so the output needs a register
            offer(m, self.o, fsm.ongoing("Write") & part.last, new >> design.shift)
        else:
            offer(m, self.o, fsm.ongoing("Add"))
            m.d.comb += self.o.payload.eq(new >> design.shift)
        return m

    def _follow(self, m: Module, path: Any, state: Value, kind: Value, begin: Value) -> Value:
        """state + rate * (input - output), from 2 clocks after `begin` until the next."""
        design, new = self.design, Signal(self.state_shape)
        scaled = self.i.payload << BITS - design.input_bits
        output = (state >> design.shift)[:BITS]
        output = output.as_signed() if design.signed else output
        kept = register(self.state_shape, "kept")
        if not self.needs.multiplies:
            total = state
            for bit in range(design.rates[0].bit_length()):
                if design.rates[0] >> bit & 1:
                    total = Cat(total[:bit], total[bit:] + (scaled - output))[: len(state)]
            with m.If(begin):
                m.d.sync += kept.eq(total)
            return kept

        # The subtraction is this way round so that its inverters merge into the input's logic.
        rates = [-rate for rate in design.rates[: 1 << len(kind)]]
        m.d.comb += [
            path.a.eq(output - scaled),
            path.b.eq(lookup(rates, kind, signed(16))),
            path.take.eq(begin),
            path.take_c.eq(begin),
        ]
        if len(state) <= SUM_BITS:
            m.d.comb += path.c.eq(state), new.eq(path.result)
        else:
            with m.If(begin):
                m.d.sync += kept.eq(state)
            m.d.comb += new.eq(kept + path.result)
        return new
