"""The filter bank: a short program, run for each channel on two multiply-accumulators."""

from collections.abc import Callable
from typing import Any, NamedTuple

from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed

from pulsear.golden.approach.filterbank import BITS, INPUT_SHIFT, FilterBankDesign, Section
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter, lookup
from pulsear.hdl.ram import StateRam, rom

LOW1, BAND1, LOW2, BAND2 = range(4)  # a channel's states
RISE1, GAIN1, DAMPING1, FALL1, RISE2, GAIN2, DAMPING2, FALL2 = range(2 * len(Section._fields))
SPLIT = 15  # a state's low part, which is positive, fits a signed 16-bit multiplier


class Op(NamedTuple):
    """Start the sum with the operand, or add the operand times a coefficient of the channel."""

    read: int | None  # None keeps the last operand
    times: int | None  # the coefficient's number; None starts a sum
    write: int | None = None
    sample: bool = False  # the operand is the input sample
    idle: bool = False  # it only leaves the RAM free for a write


# An op reads on its own clock, has its operand on the next, sums on the third and writes on the
# fourth. No write meets a read, and a state is read only after it is written.
PROGRAM = (
    Op(LOW1, None),
    Op(BAND1, RISE1, write=LOW1),
    Op(None, None),
    Op(None, DAMPING1),
    Op(None, GAIN1, sample=True),
    Op(LOW1, FALL1, write=BAND1),
    Op(LOW2, None),
    Op(BAND2, RISE2, write=LOW2),
    Op(None, None),
    Op(None, DAMPING2),
    Op(None, DAMPING2, idle=True),
    Op(BAND1, GAIN2),
    Op(LOW2, FALL2, write=BAND2),
)


class FilterBank(Block):
    """Runs every channel's two sections on each sample. A state has a multiplier for each half.

    Ports:
        i: a 25-bit sample. It is taken when the last channel has used it, so it needs no register.
        o: a 31-bit value for each channel in turn.

    The first value follows by 11 clocks, and the others come 13 apart.
    """

    def __init__(self, design: FilterBankDesign) -> None:
        self.design = design
        self.cycles = len(PROGRAM) * len(design.channels)
        self.macs = {"high": Mac(accumulate=True), "low": Mac(accumulate=True)}
        super().__init__(signed(BITS - INPUT_SHIFT), signed(BITS))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        shift, channels = self.design.shift, len(self.design.channels)
        op, channel = Counter(len(PROGRAM), "op"), Counter(channels, "channel")
        m.submodules.state = ram = StateRam(signed(BITS), 4 * channels)
        table = rom(
            m,
            "coefficients",
            signed(16),
            [k for pair in self.design.channels for part in pair for k in part],
        )

        def decode(age: int, field: Callable[[Op], int], bits: int = 1) -> Value:
            """A field of the op that began `age` clocks ago."""
            ops = (PROGRAM[n - age] for n in range(len(PROGRAM)))
            return lookup([int(field(each)) for each in ops], op.value, bits)

        # `written` lags `channel`, whose last op is still on its way when the next begins.
        written, started, fresh = Signal.like(channel.value), Signal(), Signal(init=1)
        # The whole pipeline stops while it wants a sample, or offers a value, in vain.
        wants, offers, run = Signal(), Signal(), Signal()
        m.d.comb += [
            run.eq(~(wants & ~self.i.valid) & ~(offers & ~self.o.ready)),
            self.i.ready.eq(wants & channel.last),
            self.o.valid.eq(offers),
        ]
        with m.If(run):
            op.advance(m)
            m.d.sync += [
                wants.eq(decode(0, lambda op: op.sample)),
                offers.eq(decode(2, lambda op: op.write == BAND2) & started),
            ]
            with m.If(offers):
                m.d.sync += written.eq(channel.value)
            with m.If(op.last):
                channel.advance(m)
                m.d.sync += [started.eq(1), fresh.eq(fresh & ~channel.last)]

        m.d.comb += [
            table.addr.eq(Cat(decode(0, lambda op: op.times or 0, 3), channel.value)),
            table.en.eq(run),
            ram.r_addr.eq(Cat(decode(0, lambda op: op.read or 0, 2), channel.value)),
            ram.r_en.eq(run & decode(0, lambda op: op.read is not None)),
            # On the first sample only the first section's output is not yet zero.
            ram.blank.eq(fresh & decode(0, lambda op: op.times != GAIN2)),
            ram.w_addr.eq(Cat(decode(3, lambda op: op.write or 0, 2), written)),
            ram.w_en.eq(decode(3, lambda op: op.write is not None)),
        ]

        operand = Signal(signed(BITS))
        m.d.comb += operand.eq(Mux(wants, self.i.payload << INPUT_SHIFT, ram.r_data))
        sums = []
        for name, part in ("high", operand >> SPLIT), ("low", operand[:SPLIT]):
            m.submodules[name] = mac = self.macs[name]
            m.d.comb += [
                mac.a.eq(part),
                mac.b.eq(table.data),
                mac.c.eq(part << shift),
                mac.take.eq(run),
                mac.take_c.eq(run),
                mac.update.eq(run & ~decode(2, lambda op: op.idle)),
                mac.load.eq(decode(2, lambda op: op.times is None)),
            ]
            sums.append(mac.o)

        m.d.comb += [
            self.o.payload.eq(((sums[0] << SPLIT) + sums[1]) >> shift),
            ram.w_data.eq(self.o.payload),
        ]
        return m
