"""The sparse synapse engine with CONP's learning rule: a build option."""

import math
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed
from amaranth.lib import stream, wiring

from pulsear.golden.approach.learning import FINE, HALF, ONE, PRODUCT_SHIFT, LearnerDesign
from pulsear.hdl.approach.conp import DRIVE, Conp
from pulsear.hdl.approach.lm2 import firing_pair
from pulsear.hdl.approach.neurons import FIRING
from pulsear.hdl.approach.synapses import sum_pair
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter, register, saturate
from pulsear.hdl.ram import BulkRam
from pulsear.hdl.streams import link, moves, watched


class Learner(Block):
    """`Synapses` with 16-bit weights, and the `Conp` whose lone firings change them.

    Ports:
        load: beta, then the top byte of each weight, in the order of `Synapses`.
        i: the two LM2 neurons that fire, for each array in turn. They are taken as the step ends.
        o: CONP's output: the gate's firing, then each competitive neuron's.
        drive: what each of those neurons was given.

    The first firing follows by 8 clocks, and the others come 4 apart. Meanwhile the array's input
    traces are brought up to date, in 4 clocks each. A change of weights takes `pause` clocks more.
    """

    drive: stream.Interface

    def __init__(self, design: LearnerDesign) -> None:
        self.design, network = design, design.synapses
        self.pause = 8 * network.rows * network.inputs + 3
        step = max(4 * network.inputs, 4 * network.outputs + 4) + 2
        self.cycles = step + -(-self.pause // design.rule.gap)
        pair = firing_pair(network.inputs)
        super().__init__(pair, FIRING, has_weights=True, drive=watched(DRIVE))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        rule, network = self.design.rule, self.design.synapses
        m.submodules.conp = conp = Conp(self.design.conp)
        link(m, conp.o, wiring.flipped(self.o), "CONP's firing")
        m.d.comb += self.drive.valid.eq(moves(conp.i)), self.drive.payload.eq(conp.i.payload)

        m.submodules.weights = weights = BulkRam(math.prod(network.padded))
        m.submodules.traces = traces = BulkRam(math.prod(network.padded[:2]))
        m.submodules.mac = mac = Mac()
        m.submodules.squares = squares = Mac(accumulate=True)
        row, swept_row = Counter(network.rows, "row"), Counter(network.rows, "swept_row")
        source, neuron = Counter(network.inputs, "source"), Counter(network.outputs, "neuron")
        clock = Counter(4, "clock")  # read, operands, product, write
        beta, winner = register(7, "beta"), Signal.like(neuron.value)
        weight, trace = weights.r_data.as_signed(), traces.r_data[:15]
        centre, pair = network.inputs // 2, self.i.payload
        result = mac.o >> PRODUCT_SHIFT

        # Listen to CONP: one bit for "a neuron has fired", one for "and so has another".
        listened = Counter(network.outputs, "listened")
        one, several, all_heard = (Signal(name=n) for n in ("one", "several", "all_heard"))
        with m.If(moves(self.o)):
            listened.advance(m)
            m.d.sync += all_heard.eq(listened.last)
            with m.If(self.o.payload.fired):
                m.d.sync += [winner.eq(listened.value), one.eq(1), several.eq(one)]

        # The drive, as in `Synapses`, but beta is taken off here.
        driving, silent = Signal(), register(1, "silent")
        coarse = (weight >> FINE)[: 16 - FINE].as_signed()
        less_beta = saturate(coarse - Mux(neuron.value, beta, 0), 8)
        first, second = sum_pair(m, conp.i, driving, less_beta, ~silent)
        firing = Mux(first, pair[1], pair[0])
        m.d.sync += silent.eq(firing == centre)
        with m.If(second):
            neuron.advance(m)
            m.d.sync += driving.eq(~neuron.last)

        # Loading and changing the weights both sweep over every input of every array.
        swept = Cat(source.value, swept_row.value)
        excess = register(signed(16), "excess")
        wait, following = Signal(range(rule.gap + 1)), Signal()
        m.d.comb += [
            weights.addr.eq(Cat(winner, swept)),
            weights.w_data.eq(saturate((weight + result)[:17].as_signed(), 16)),
            traces.addr.eq(swept),
            mac.c.eq(HALF),
            squares.a.eq(weights.w_data),
            squares.b.eq(weights.w_data),
            squares.c.eq(-1 << 30),
            squares.update.eq(0),
        ]

        def sweep(then: str) -> None:
            """Move on to the next input, and after the last to another state."""
            source.advance(m)
            with m.If(source.last):
                swept_row.advance(m)
                with m.If(swept_row.last):
                    m.next = then

        def rewrite(then: str) -> None:
            clock.advance(m)
            with m.If(clock.last):
                m.d.comb += weights.w_en.eq(-1)
                sweep(then)

        squaring = Signal()
        m.d.sync += squaring.eq(0)
        with m.If(squaring):
            m.d.comb += squares.update.eq(1)

        with m.FSM():
            with m.State("Beta"):
                m.d.comb += self.load.ready.eq(1)
                m.d.sync += beta.eq(self.load.payload)
                with m.If(self.load.valid):
                    m.next = "Load"
            with m.State("Load"):  # the traces are cleared meanwhile
                m.d.comb += [
                    self.load.ready.eq(1),
                    weights.addr.eq(Cat(neuron.value, swept)),
                    weights.w_data.eq(self.load.payload.as_signed() << FINE),
                    weights.w_en.eq(-1),
                    traces.w_en.eq(-1),
                ]
                with m.If(self.load.valid):
                    neuron.advance(m)
                    with m.If(neuron.last):
                        sweep("Idle")
            with m.State("Idle"):
                m.d.sync += [one.eq(0), several.eq(0), all_heard.eq(0)]
                with m.If(self.i.valid):
                    m.d.sync += [driving.eq(1), following.eq(1)]
                    m.next = "Step"
            with m.State("Step"):
                fires = ((source.value == pair[0]) | (source.value == pair[1])) & (
                    source.value != centre
                )
                m.d.comb += [
                    weights.addr.eq(Cat(neuron.value, firing, row.value)),
                    traces.addr.eq(Cat(source.value, row.value)),
                    traces.w_data.eq(trace + result),
                    mac.a.eq(Mux(fires, ONE, 0) - trace),
                    mac.b.eq(rule.trace_rate),
                    mac.c.eq(0),
                ]
                with m.If(following):
                    clock.advance(m)
                    with m.If(clock.last):
                        m.d.comb += traces.w_en.eq(-1)
                        source.advance(m)
                        m.d.sync += following.eq(~source.last)
                with m.Elif(all_heard):
                    m.d.comb += [self.i.ready.eq(1), squares.update.eq(1), squares.load.eq(1)]
                    row.advance(m)
                    m.next = "Idle"
                    with m.If(wait):
                        m.d.sync += wait.eq(wait - 1)
                    with m.Elif(one & ~several):
                        m.d.sync += wait.eq(rule.gap)
                        m.next = "Add"
            with m.State("Add"):  # the winner gains alpha times each trace
                m.d.comb += [mac.a.eq(trace), mac.b.eq(rule.alpha)]
                m.d.sync += squaring.eq(clock.last)
                rewrite("Square")
            with m.State("Square"):
                m.next = "Excess"
            with m.State("Excess"):  # of the weights' squared length over the right one
                m.d.sync += excess.eq(saturate(squares.o[15:].as_signed(), 16))
                m.next = "Scale"
            with m.State("Scale"):  # one Newton step back to that length
                m.d.comb += [mac.a.eq(weight), mac.b.eq(~excess)]
                rewrite("Idle")
        return m
