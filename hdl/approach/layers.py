"""The dense synapse engine: runs the program of `golden.approach.program` on one multiplier."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import stream

from pulsear.golden.approach.layers import BIAS, MOST_PULSES, SHIFT, WORDS, LayersDesign
from pulsear.golden.approach.lso import POSITION_BITS
from pulsear.golden.approach.program import Flag
from pulsear.hdl.approach.conp import DRIVE
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter, register, saturate
from pulsear.hdl.ram import BulkRam, ByteRam
from pulsear.hdl.streams import moves


def _pulses(potential: Value) -> Value:
    count = potential[SHIFT:-1]
    too_many = count[MOST_PULSES.bit_length() :].any()
    return Mux(potential[-1], 0, Mux(too_many, MOST_PULSES, count[: MOST_PULSES.bit_length()]))


class Layers(Block):
    """A step's LSO positions in; then, `rounds` times over, each CONP neuron's drive out.

    `load` takes the program first. A byte of it runs in 2 clocks, a result is stored in 2 more, and
    a drive goes out every 3.

    Attributes:
        potentials: each hidden neuron's, as it is stored. Only for watching: it cannot be stalled.
    """

    def __init__(self, design: LayersDesign) -> None:
        self.design = design
        self.potentials = stream.Signature(signed(16), always_ready=True).create()
        stores = 2 * (design.wiring()[-1].end - design.inputs)
        self.cycles = (
            design.inputs + 2 * (design.image_bytes + stores) + 3 * design.rounds * design.outputs
        )
        super().__init__(POSITION_BITS, DRIVE, has_weights=True)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, readout = self.design, self.design.wiring()[-1]
        m.submodules.program = program = ByteRam(design.image_bytes)
        m.submodules.state = state = BulkRam(2 * WORDS)
        pc, rounds = Counter(design.image_bytes, "pc"), Counter(design.rounds, "rounds")
        source, target = register(10, "source"), Signal(range(WORDS))
        header, left = register(8, "header"), register(8, "left")
        bank, fresh, arrived = Signal(), Signal(init=1), Signal()
        byte, word = program.r_data, state.r_data.as_signed()

        def flag(which: Flag) -> Value:
            return header[which.bit_length() - 1]

        m.submodules.mac = mac = Mac(accumulate=True)
        total, add, clear = mac.o, Signal(), Signal()
        unstored = fresh & flag(Flag.OLD)
        value = Mux(flag(Flag.RAW), word, Mux(flag(Flag.BIAS), BIAS, _pulses(word)))
        m.d.sync += add.eq(0)
        m.d.comb += [
            mac.a.eq(Mux(unstored, 0, value)),
            mac.b.eq(byte.as_signed()),
            mac.update.eq(add | clear),
            mac.load.eq(~add),
        ]
        # Even 1,023 inputs at their largest sum to less than 2^23.
        result = Mux(flag(Flag.LEAK), total[SHIFT : SHIFT + 16], saturate(total[:24], 16))

        m.d.comb += [
            program.addr.eq(pc.value),
            program.w_data.eq(self.load.payload),
            state.addr.eq(Cat(target, bank)),
            state.w_data.eq(result),
            self.potentials.payload.eq(result),
        ]

        def fetch() -> Value:
            """Spend a clock on the RAMs' latency, then step past the byte that has arrived."""
            m.d.sync += arrived.eq(~arrived)
            with m.If(arrived):
                pc.advance(m)
            return arrived

        with m.FSM():
            with m.State("Load"):
                m.d.comb += [self.load.ready.eq(1), program.w_en.eq(1)]
                with m.If(moves(self.load)):
                    pc.advance(m)
                    with m.If(pc.last):
                        m.next = "Input"
            with m.State("Input"):
                m.d.comb += [
                    self.i.ready.eq(1),
                    state.w_en.eq(-1),
                    state.w_data.eq(self.i.payload - design.middle),
                    clear.eq(1),
                ]
                with m.If(moves(self.i)):
                    m.d.sync += target.eq(target + 1)
                    with m.If(target == design.inputs - 1):
                        m.next = "Address"
            with m.State("Address"):
                m.d.sync += source[:8].eq(byte)
                with m.If(fetch()):
                    m.next = "Flags"
            with m.State("Flags"):
                m.d.sync += [source[8:].eq(byte), header.eq(byte)]
                with m.If(fetch()):
                    m.next = "Count"
            with m.State("Count"):
                m.d.sync += left.eq(byte)
                with m.If(fetch()):
                    m.next = "Run"
            with m.State("Run"):
                m.d.comb += state.addr.eq(Cat(source, bank ^ flag(Flag.OLD)))
                with m.If(fetch()):
                    m.d.sync += [add.eq(1), source.eq(source + 1), left.eq(left - 1)]
                    with m.If((left == 0) & flag(Flag.STORE)):
                        m.next = "Add"
                    with m.Elif(left == 0):
                        m.next = "Address"
            with m.State("Add"):
                m.next = "Store"
            with m.State("Store"):
                m.d.comb += [state.w_en.eq(-1), clear.eq(1)]
                m.d.comb += self.potentials.valid.eq(flag(Flag.LEAK))
                m.next = "Address"
                with m.If(flag(Flag.NEXT)):
                    m.d.sync += target.eq(target + 1)
                    with m.If(target == readout.end - 1):
                        m.d.sync += target.eq(readout.first)
                        m.next = "Read"
            with m.State("Read"):
                m.next = "Clip"
            with m.State("Clip"):
                m.d.sync += self.o.payload.eq(saturate(word, DRIVE.width))
                m.next = "Offer"
            with m.State("Offer"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    m.d.sync += target.eq(target + 1)
                    m.next = "Read"
                    with m.If(target == readout.end - 1):
                        m.d.sync += target.eq(readout.first)
                        rounds.advance(m)
                        with m.If(rounds.last):
                            m.d.sync += [target.eq(0), bank.eq(~bank), fresh.eq(0)]
                            m.next = "Input"
        return m
