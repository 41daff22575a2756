"""A bank of leaky integrators, in two forms: a fast one, and one that shares its datapath."""

from typing import Any

from amaranth.hdl import Cat, Module, Shape, Signal, Value, signed
from amaranth.lib.wiring import Out

from pulsear.golden.leaky import BITS, LeakyDesign
from pulsear.hdl.datapath import DatapathBlock, Needs
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter, lookup, register
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import moves, offer


class Integrators(DatapathBlock):
    """What both forms have in common. Each slot's state moves a share of the way to its input.

    Ports:
        i: a value of `input_bits` for each slot in turn.
        o: the same slots' 15-bit values. The next input is taken only after this has gone.
        slot: whose turn it is. It advances as the output is taken.
        fresh: high until every slot has had its first turn after a reset.
    """

    slot: Signal
    fresh: Signal
    value_cycles: int

    def __init__(self, design: LeakyDesign, needs: Needs, shares: bool) -> None:
        self.design, self.turns = design, design.slots
        self.cycles = design.slots * self.value_cycles
        given, taken = Shape(BITS, design.signed), Shape(design.input_bits, design.signed)
        places = {"slot": Out(range(design.slots)), "fresh": Out(1, init=1)}
        super().__init__(taken, given, needs, shares, **places)

    @property
    def scaled_input(self) -> Value:
        return self.i.payload << BITS - self.design.input_bits

    def count_slots(self, m: Module) -> Value:
        """Drive `slot` and `fresh`, and return which of the design's rates the slot has."""
        rates, slot = self.design.rates, Counter(self.design.slots, "slot")
        kind = Counter(len(rates) if len(set(rates)) > 1 else 1, "kind")
        m.d.comb += self.slot.eq(slot.value)
        with m.If(moves(self.o)):
            slot.advance(m)
            kind.advance(m)
            with m.If(slot.last):
                m.d.sync += self.fresh.eq(0)
        return kind.value


class Leaky(Integrators):
    """Has its own block RAM and multiplier. Latency is 2 clocks, and it takes a value every 4.

    A single short rate with few bits set needs only adders, which spares the multiplier.
    """

    value_cycles = 4

    def __init__(self, design: LeakyDesign) -> None:
        super().__init__(design, Needs(words=0, turn=0), shares=False)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, kind = self.design, self.count_slots(m)
        shape = Shape(BITS + design.shift, design.signed)
        m.submodules.states = ram = StateRam(shape, design.slots)
        # An iCE40's adder inverts its output for free but not its inputs, so this is the input less
        # the output with one inversion at the end, and one that merges into the input's logic.
        gap, new = Signal(signed(BITS + 1)), Signal(shape)
        m.d.comb += gap.eq(~((ram.r_data >> design.shift) + (-1 ^ self.scaled_input)))

        with m.FSM() as fsm:
            with m.State("Read"):
                m.next = "Take"
            with m.State("Take"):
                m.d.comb += self.i.ready.eq(1)
                with m.If(self.i.valid):
                    m.next = "Add"
            with m.State("Add"):
                m.next = "Write"
            with m.State("Write"):
                m.d.comb += ram.w_en.eq(1), self.o.valid.eq(1)
                with m.If(self.o.ready):
                    m.next = "Read"

        if len(set(design.rates)) == 1 and design.rates[0].bit_count() <= 3 and design.shift <= 8:
            total: Value = ram.r_data
            kept = register(shape, "kept")
            for bit in range(design.shift + 1):
                if design.rates[0] >> bit & 1:
                    total = Cat(total[:bit], total[bit:] + gap)[: shape.width]
            with m.If(self.i.ready):
                m.d.sync += kept.eq(total)
            m.d.comb += new.eq(kept)
        else:
            m.submodules.mac = mac = Mac()
            rate = lookup(design.rates[: 1 << len(kind)], kind, signed(16))
            m.d.comb += mac.a.eq(gap), mac.b.eq(rate), mac.update.eq(fsm.ongoing("Add"))
            if shape.width <= len(mac.o):
                m.d.comb += mac.c.eq(ram.r_data), new.eq(mac.o)
            else:  # too wide for the multiplier's own adder
                m.d.comb += new.eq(ram.r_data + mac.o)

        m.d.comb += [
            ram.r_addr.eq(self.slot),
            ram.blank.eq(self.fresh),
            ram.w_addr.eq(self.slot),
            ram.w_data.eq(new),
            self.o.payload.eq(new >> design.shift),
        ]
        return m


class SharedLeaky(Integrators):
    """Takes a turn of 6 clocks on a shared datapath for each value, and 1 more to give it.

    A state is two words, its output and the fraction below that. The new one is a sum of three
    products, so nothing but the multiplier does any arithmetic:

        rate * input + 1 * fraction + (2^shift - rate) * output
    """

    value_cycles = 7
    LONGEST_SHIFT = 15  # 2^shift - rate must fit the multiplier
    USUAL_SHIFT = 14  # banks that agree on their shift also share the wires from the multiplier

    def __init__(self, design: LeakyDesign) -> None:
        super().__init__(design, Needs(words=2 * design.slots, turn=6), shares=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, path, kind = self.design, self.datapath, self.count_slots(m)
        shift = max(design.shift, self.USUAL_SHIFT)
        rates = [rate << shift - design.shift for rate in design.rates[: 1 << len(kind)]]
        is_output = Signal()  # which of the state's two words
        fraction, output = path.result[:shift], path.result[shift : shift + 16]
        m.d.comb += path.addr.eq(Cat(is_output, self.slot)), path.wanted.eq(1)
        m.d.comb += path.a.eq(path.r_data), path.w_data.eq(output)

        with m.FSM() as fsm:
            with m.State("Input"):
                m.d.comb += path.wanted.eq(self.i.valid & ~self.o.valid)
                m.d.comb += path.a.eq(self.scaled_input), path.b.eq(lookup(rates, kind, 16))
                with m.If(path.wanted & path.granted):
                    m.d.comb += path.new_sum.eq(1), path.multiply.eq(1), self.i.ready.eq(1)
                    m.next = "Fraction"
            with m.State("Fraction"):  # after a reset the state is junk, and is left out
                m.d.comb += path.multiply.eq(~self.fresh), path.b.eq(1), is_output.eq(1)
                m.next = "Output"
            with m.State("Output"):
                kept = lookup([(1 << shift) - rate for rate in rates], kind, 16)
                m.d.comb += path.multiply.eq(~self.fresh), path.b.eq(kept)
                m.next = "Add"
            with m.State("Add"):
                m.next = "WriteFraction"
            with m.State("WriteFraction"):
                m.d.comb += path.w_en.eq(-1), path.w_data.eq(fraction)
                m.next = "WriteOutput"
            with m.State("WriteOutput"):
                m.d.comb += path.w_en.eq(-1), is_output.eq(1)
                m.next = "Input"
        offer(m, self.o, fsm.ongoing("WriteOutput"), output)
        return m


def integrators(design: LeakyDesign, shares: bool = False) -> Integrators:
    """A bank with a very long time constant keeps its own datapath, even if it may share."""
    fits = design.shift <= SharedLeaky.LONGEST_SHIFT and min(design.rates) > 0
    return SharedLeaky(design) if shares and fits else Leaky(design)
