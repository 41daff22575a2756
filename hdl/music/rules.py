"""Memberships, rule strengths and consequents: one input of one rule on every clock."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed

from pulsear.golden.music import network
from pulsear.golden.music.network import BITS, COLUMNS, NETWORKS, RULES, SOFTMIN
from pulsear.hdl.block import Block
from pulsear.hdl.delays import delays
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import register, saturate
from pulsear.hdl.ram import BulkRam, StateRam
from pulsear.hdl.softmin import costs
from pulsear.hdl.streams import moves

LATENCY = 6  # clocks from a rule's last column to its result


def clocks(rules: int, inputs: int) -> int:
    """For a whole record."""
    return inputs + 1 + rules * (max(inputs, LATENCY) + 1) + LATENCY


class Rules(Block):
    """A record in; each rule's cost out, tagged with its consequent, inputs + 1 clocks apart.

    `load` takes golden's table. The sizes of the networks are data, so one bitstream runs them all.
    """

    def __init__(self, rules: int, inputs: int) -> None:
        self.cycles = clocks(rules, inputs)
        super().__init__(signed(16), costs(SOFTMIN), has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.memberships = memberships = BulkRam(NETWORKS * RULES * COLUMNS)
        m.submodules.weights = weights = BulkRam(NETWORKS * RULES * COLUMNS)
        m.submodules.record = record = StateRam(signed(8), COLUMNS)
        m.submodules.distance = distance = Mac()
        m.submodules.cost = cost = Mac(accumulate=True)
        m.submodules.consequent = consequent = Mac(accumulate=True)

        column, rule, inputs = Signal(range(COLUMNS)), Signal(range(RULES)), Signal(range(COLUMNS))
        number, byte, loaded = Signal(range(NETWORKS)), Signal(2), Signal()
        running, owed = Signal(), Signal()  # `owed`: a result is on its way or waits at `o`

        lanes = Cat((moves(self.load) & (byte == n)).replicate(2) for n in range(4))
        for n, ram in enumerate((memberships, weights)):
            m.d.comb += [
                ram.addr.eq(Cat(column, rule, number)),
                ram.w_en.eq(lanes.word_select(n, 4)),
                ram.w_data.eq(self.load.payload.replicate(2)),
            ]
        entered = moves(self.load) & byte.all()
        with m.If(moves(self.load)):
            m.d.sync += byte.eq(byte + 1)
        with m.If(entered & column.all() & rule.all()):
            m.d.sync += Cat(number, loaded).eq(number + 1)

        run = (self.i.payload & network.RUN).any()
        place = Mux(inputs.all(), inputs, inputs + 1)
        m.d.comb += [
            self.load.ready.eq(~loaded),
            self.i.ready.eq(loaded & ~running),
            record.w_addr.eq(place),
            record.w_en.eq(moves(self.i) & ~run),
            record.w_data.eq(self.i.payload),
            record.r_addr.eq(column),
        ]
        with m.If(record.w_en):
            m.d.sync += inputs.eq(place)
        with m.If(moves(self.i) & run):
            m.d.sync += [running.eq(1), number.eq(self.i.payload)]

        # The pipeline never stalls. A rule's last column waits until its result has a place.
        final = column == inputs
        issue = running & ~(final & owed)
        live = delays(m, issue, 4, "live")
        first = delays(m, ~column.any(), 4, "first")
        end = delays(m, issue & final, 5, "end")
        with m.If(issue | entered):
            m.d.sync += column.eq(column + 1)
        with m.If(end[0] | entered & column.all()):
            m.d.sync += [column.eq(0), rule.eq(rule + 1), owed.eq(loaded)]

        x, weight = record.r_data, weights.r_data.as_signed()
        centre, sharpness, marked = (
            memberships.r_data[:8],
            memberships.r_data[8:15],
            memberships.r_data[15],
        )
        scaled = distance.o[network.DISTANCE_SHIFT : 16].as_signed()
        m.d.comb += [
            distance.a.eq(x - centre.as_signed()),
            distance.b.eq(sharpness),
            cost.a.eq(scaled),
            cost.b.eq(scaled),
            cost.update.eq(live[4]),
            cost.load.eq(first[4]),
            consequent.a.eq(x),
            consequent.b.eq(weight),
            consequent.c.eq(weight << network.OUTPUT_SHIFT),
            consequent.update.eq(live[2]),
            consequent.load.eq(first[2]),
        ]

        last_rule, out = (
            register(1, "last_rule"),
            costs(SOFTMIN)(register(costs(SOFTMIN).size, "out")),
        )
        m.d.comb += self.o.payload.eq(out)
        with m.If(first[1]):
            m.d.sync += last_rule.eq(marked)
        with m.If(end[2]):
            m.d.sync += out.last.eq(last_rule)
        with m.If(end[3]):
            y = saturate(consequent.o[network.OUTPUT_SHIFT : 28].as_signed(), BITS)
            m.d.sync += out.tag.eq(y ^ network.MIDDLE)
        with m.If(end[5]):
            total = cost.o[network.COST_SHIFT : 29]
            m.d.sync += [
                out.cost.eq(total | total[BITS:].any().replicate(BITS)),
                self.o.valid.eq(1),
            ]
        with m.If(moves(self.o)):
            m.d.sync += [self.o.valid.eq(0), owed.eq(0)]
            with m.If(out.last):  # the rule begun after it is dropped
                m.d.sync += Cat(running, column, rule, inputs).eq(0)
        return m
