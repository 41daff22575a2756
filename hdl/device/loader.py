"""Reading a model out of SPI flash."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pulsear.golden.device import image, table
from pulsear.golden.device.crc import POLYNOMIAL_32, mirror
from pulsear.golden.device.image import Refusal
from pulsear.hdl.device.crc import Crc
from pulsear.hdl.device.payloads import TABLE_WRITES

WAKE, READ = 0xAB, 0x03
# One count of bits runs through the whole job. This is where each part starts, in bytes. The
# wake-up is at 0, and 320 us of rest follow it. The parts are placed so that the count's low bits
# serve as the index into each.
TABLE = 256
HEADER = TABLE - image.HEADER
COMMAND = HEADER - 4
TABLE_CHECKSUM = TABLE + table.SIZE
WEIGHTS = TABLE_CHECKSUM + image.CHECKSUM


def bit_of(content: bytes, index: Value) -> Value:
    """Constant bytes, a bit at a time, each byte's highest first."""
    bits = Const(int.from_bytes(mirror(content), "little"), 8 * len(content))
    return bits.bit_select(index, 1)


class Loader(wiring.Component):
    """After a reset, wakes the flash and reads `golden.device.image` from `offset`.

    It expects this `fingerprint`, and `size` bytes of weights.

    Ports:
        select, sck, copi, cipo: SPI mode 0 at half the clock. `select` is active high.
        table: the table's bytes, in order, each with its address.
        o: then the weights. The flash's clock pauses while one waits.
        done: rises at the end. Only then does `refusal` say whether all this was good.
        checksum: once done, the highest bit of the model's checksum. Each `checksum_step` brings
            the next, and after 32 it starts again.

    Latency: the first weight comes after 12,400 clocks.
    Throughput: a byte in 16 clocks.
    """

    select: Signal
    sck: Signal
    copi: Signal
    cipo: Signal
    table: stream.Interface
    o: stream.Interface
    done: Signal
    refusal: Signal
    checksum: Signal
    checksum_step: Signal

    def __init__(self, fingerprint: bytes, size: int, offset: int) -> None:
        self.fingerprint, self.size, self.offset = fingerprint, size, offset
        super().__init__(
            {
                "select": Out(1),
                "sck": Out(1),
                "copi": Out(1),
                "cipo": In(1),
                "table": Out(TABLE_WRITES),
                "o": Out(stream.Signature(8)),
                "done": Out(1),
                "refusal": Out(Refusal),
                "checksum": Out(1),
                "checksum_step": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.crc = crc = Crc(32, POLYNOMIAL_32)
        checksum_start = WEIGHTS + self.size
        end = checksum_start + image.CHECKSUM
        count = Signal(range(8 * end + 1))
        place, byte_ends = count[3:], self.sck & count[:3].all()

        # The edge that lowers `sck` takes the bit, which the flash has had two clocks to drive.
        byte = Signal(8, reset_less=True)
        with m.If(self.sck):
            m.d.sync += count.eq(count + 1), byte.eq(Cat(self.cipo, byte))
        with m.If(self.o.ready):
            m.d.sync += self.o.valid.eq(0)
        expected = Signal(reset_less=True)  # the header's bit
        m.d.sync += expected.eq(bit_of(image.MAGIC + self.fingerprint, count[:6]))
        on_last_bit = Signal()

        def until(start: int, state: str) -> None:
            """Stay in this state up to byte `start`, which belongs to `state`."""
            # A rising count first has all the ones of a number when it equals that number.
            ones = Cat(bit for n, bit in enumerate(count) if 8 * start - 1 >> n & 1)
            m.d.sync += on_last_bit.eq(ones.all())
            with m.If(on_last_bit & self.sck):
                m.next = state

        def refuse_unless(bit: Value, why: Any) -> None:
            with m.If(self.sck & (self.cipo != bit) & (self.refusal == Refusal.NONE)):
                m.d.sync += self.refusal.eq(why)

        selected = Signal(init=1)
        with m.FSM():
            with m.State("WAKE"):
                m.d.comb += self.copi.eq(bit_of(bytes([WAKE]), count[:3]))
                until(1, "REST")
            with m.State("REST"):
                m.d.comb += selected.eq(0), crc.clear.eq(1)
                until(COMMAND, "COMMAND")
            with m.State("COMMAND"):
                command = bytes([READ]) + self.offset.to_bytes(3, "big")
                m.d.comb += self.copi.eq(bit_of(command, count[:5])), crc.clear.eq(1)
                until(HEADER, "HEADER")
            with m.State("HEADER"):
                past_magic = place[2]
                refuse_unless(expected, Mux(past_magic, Refusal.FINGERPRINT, Refusal.MISSING))
                until(TABLE, "TABLE")
            with m.State("TABLE"):
                m.d.comb += self.table.valid.eq(byte_ends)
                until(TABLE_CHECKSUM, "TABLE_CHECKSUM")
            with m.State("TABLE_CHECKSUM"):  # it only brings the CRC to zero
                until(WEIGHTS, "WEIGHTS")
            with m.State("WEIGHTS"):
                with m.If(byte_ends):
                    m.d.sync += self.o.valid.eq(1)
                until(checksum_start, "CHECKSUM")
            with m.State("CHECKSUM"):
                m.d.comb += crc.rotate.eq(1)
                refuse_unless(crc.top, Refusal.CORRUPT)
                until(end, "DONE")
            with m.State("DONE"):
                m.d.comb += selected.eq(0), crc.rotate.eq(1), self.done.eq(1)

        # `select` follows a clock behind, so the first rising edge waits for it.
        waiting = (self.select != selected) | self.o.valid & ~self.o.ready
        m.d.sync += self.select.eq(selected), self.sck.eq(~self.sck & ~self.done & ~waiting)
        m.d.comb += [
            self.table.payload.data.eq(Cat(self.cipo, byte)),
            self.table.payload.address.eq(place ^ TABLE),  # the same as taking TABLE away
            self.o.payload.eq(byte),
            crc.step.eq(self.sck | self.checksum_step),
            crc.bit.eq(self.cipo),
            self.checksum.eq(crc.top),
        ]
        return m
