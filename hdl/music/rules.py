"""Memberships, rule strengths and consequents: one input of one rule on every clock."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data

from pulsear.golden.music import network
from pulsear.golden.music.network import BITS, COLUMNS, NETWORKS, RULES, SOFTMIN, RulesDesign
from pulsear.hdl.block import Block
from pulsear.hdl.delayed import delayed
from pulsear.hdl.loaded_ram import LoadedRam
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import saturate
from pulsear.hdl.ram import StateRam
from pulsear.hdl.softmin import cost_layout
from pulsear.hdl.streams import moves, offer, share_load

LATENCY = 6  # clocks from reading a rule's last column to offering its result
# A word of a record. With `run` set it ends the record, and `value` is a network's number.
WORD = data.StructLayout({"value": signed(8), "run": 1, "unused": 7})
MEMBERSHIP = data.StructLayout({"centre": signed(8), "sharpness": 7, "last_rule": 1})


def clocks(rules: int, inputs: int) -> int:
    """For a whole record."""
    return inputs + 1 + rules * (max(inputs, LATENCY) + 1) + LATENCY


class Rules(Block):
    """Stores a record's inputs, and then runs every rule of the network that the record names.

    It takes a word on every clock. A rule takes a clock for its bias and one for each input, and at
    least seven. The sizes of the networks are data, so one bitstream runs them all.

    Ports:
        load: a `MEMBERSHIP` for every column of every rule of every network, then all the weights.
        i: signed 16-bit words, each of them read as a `WORD`.
        o: a `softmin.cost_layout` for each rule. The tag is its consequent plus `MIDDLE`.
    """

    def __init__(self, design: RulesDesign) -> None:
        self.cycles = clocks(RULES, 0)  # a word costs most in a record that has no inputs
        self.pause = clocks(RULES, COLUMNS - 1)
        super().__init__(signed(16), cost_layout(SOFTMIN), has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.memberships = memberships = LoadedRam(NETWORKS * RULES * COLUMNS)
        m.submodules.weights = weights = LoadedRam(NETWORKS * RULES * COLUMNS)
        m.submodules.record = record = StateRam(signed(8), COLUMNS)
        share_load(m, self.load, [memberships.load, weights.load])

        word = WORD(self.i.payload.as_unsigned())
        number, rule = Signal(range(NETWORKS)), Signal(range(RULES))
        column, inputs = Signal(range(COLUMNS)), Signal(range(COLUMNS))
        place = Mux(inputs == COLUMNS - 1, inputs, inputs + 1)  # surplus inputs overwrite the last
        m.d.comb += [
            memberships.addr.eq(Cat(column, rule, number)),
            weights.addr.eq(Cat(column, rule, number)),
            record.w_addr.eq(place),
            record.w_data.eq(word.value),
            record.r_addr.eq(column),
        ]

        # The pipeline never stalls, so a rule's last column waits until `o` has room for its sums.
        reading, unsent = Signal(), Signal()  # `unsent`: a result is on its way, or waits at `o`
        first, last = column == 0, column == inputs
        with m.FSM():
            with m.State("take"):
                m.d.comb += self.i.ready.eq(~self.load.ready)
                with m.If(moves(self.i) & word.run):
                    m.d.sync += number.eq(word.value)
                    m.next = "run"
                with m.Elif(moves(self.i)):
                    m.d.comb += record.w_en.eq(1)
                    m.d.sync += inputs.eq(place)
            with m.State("run"):
                m.d.comb += reading.eq(~(last & unsent))
                with m.If(reading & last):
                    m.d.sync += column.eq(0), rule.eq(rule + 1), unsent.eq(1)
                with m.Elif(reading):
                    m.d.sync += column.eq(column + 1)
                with m.If(moves(self.o)):
                    m.d.sync += unsent.eq(0)
                    with m.If(self.o.payload.last):  # the rule begun after it is dropped
                        m.d.sync += column.eq(0), rule.eq(0), inputs.eq(0)
                        m.next = "take"

        # Each part of the result is kept as it becomes known, so many clocks after the last read.
        x, membership = record.r_data, MEMBERSHIP(memberships.data)
        consequent = self._consequent(m, x, weights.data.as_signed(), reading, first)
        cost, out = self._cost(m, x, membership, reading, first), self.o.payload
        ended = reading & last
        with m.If(delayed(m, ended, 1, "ended")):
            m.d.sync += out.last.eq(membership.last_rule)
        with m.If(delayed(m, ended, 3, "consequent_known")):
            m.d.sync += out.tag.eq(consequent + network.MIDDLE)
        with m.If(cost_known := delayed(m, ended, LATENCY - 1, "cost_known")):
            m.d.sync += out.cost.eq(cost)
        offer(m, self.o, cost_known)
        return m

    def _consequent(
        self, m: Module, x: Value, weight: Value, reading: Value, first: Value
    ) -> Value:
        """The bias plus the weighted inputs so far, three clocks after a column was read."""
        m.submodules.consequent = total = Mac(accumulate=True)
        m.d.comb += [
            total.a.eq(x),
            total.b.eq(weight),
            total.c.eq(weight << network.OUTPUT_SHIFT),  # the first column's weight is the bias
            total.update.eq(delayed(m, reading, 2, "weighing")),
            total.load.eq(delayed(m, first, 2, "bias")),
        ]
        return saturate(total.o[network.OUTPUT_SHIFT :].as_signed(), BITS)

    def _cost(self, m: Module, x: Value, membership: Any, reading: Value, first: Value) -> Value:
        """The sum of the squared distances so far, five clocks after a column was read."""
        m.submodules.distance = distance = Mac()
        m.submodules.cost = total = Mac(accumulate=True)
        scaled = distance.o[network.DISTANCE_SHIFT : 16].as_signed()
        m.d.comb += [
            distance.a.eq(x - membership.centre),
            distance.b.eq(membership.sharpness),
            total.a.eq(scaled),
            total.b.eq(scaled),
            total.update.eq(delayed(m, reading, 4, "squaring")),
            total.load.eq(delayed(m, first, 4, "clearing")),  # the first column has no input
        ]
        cost = total.o[network.COST_SHIFT :]
        return Mux(cost[BITS:].any(), (1 << BITS) - 1, cost[:BITS])
