"""Reading a model out of SPI flash."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pulsear.golden.device import image
from pulsear.golden.device.crc import POLYNOMIAL_32, mirror
from pulsear.golden.device.image import Refusal
from pulsear.hdl.device.crc import Crc

WAKE, READ = 0xAB, 0x03
# Where each part starts, in byte times. The wake-up is at 0, and 320 us of rest follow it.
TABLE = 256
HEADER = TABLE - image.HEADER
COMMAND = HEADER - 4
WEIGHTS = TABLE + image.TABLE


class Loader(wiring.Component):
    """After a reset, wakes the flash and reads `golden.device.image` from `offset`.

    SPI mode 0 at half the clock: 16 clocks a byte, pausing while one of the `size` bytes of
    weights waits on `o`. The lamp table comes first, while `table` is high: the last value of
    `lamps` at each `address` is that entry.
    At the end `done` rises, with `refusal` saying what was wrong, if anything. Each `step` then
    brings the next bit of the checksum to `checksum`, highest first and round again.
    """

    select: Signal
    sck: Signal
    copi: Signal
    cipo: Signal
    o: stream.Interface
    table: Signal
    address: Signal
    lamps: Signal
    done: Signal
    refusal: Signal
    step: Signal
    checksum: Signal

    def __init__(self, shape: bytes, size: int, offset: int) -> None:
        self.shape, self.size, self.offset = shape, size, offset
        super().__init__(
            dict.fromkeys(["select", "sck", "copi", "table", "done", "checksum"], Out(1))
            | dict.fromkeys(["cipo", "step"], In(1))
            | dict.fromkeys(["address", "lamps"], Out(8))
            | {"o": Out(stream.Signature(8)), "refusal": Out(2)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.crc = crc = Crc(32, POLYNOMIAL_32)
        trailer = WEIGHTS + self.size
        end = trailer + image.CHECKSUM
        bits = Signal(range(8 * end + 1))
        place = bits[3:]

        def from_byte(start: int, name: str) -> Signal:
            """High from the first bit of byte `start` on."""
            # A rising count first has all the ones of a number when it equals that number.
            before, near, reached = 8 * start - 1, Signal(name=f"near_{name}"), Signal(name=name)
            m.d.sync += near.eq(Cat(b for n, b in enumerate(bits) if before >> n & 1).all())
            with m.If(near & self.sck):
                m.d.sync += reached.eq(1)
            return reached

        def rom(data: bytes, index: Value) -> Value:
            return Const(int.from_bytes(mirror(data), "little"), 8 * len(data)).bit_select(index, 1)

        awake, command = from_byte(1, "awake"), from_byte(COMMAND, "command")
        header, table = from_byte(HEADER, "header"), from_byte(TABLE, "table")
        weights, check = from_byte(WEIGHTS, "weights"), from_byte(trailer, "check")
        ended = from_byte(end, "ended")

        # `select` follows a clock behind, so the first rising edge waits for it.
        wanted = ~ended & (command | ~awake)
        waiting = (self.select != wanted) | self.o.valid & ~self.o.ready
        m.d.sync += self.select.eq(wanted), self.sck.eq(~self.sck & ~ended & ~waiting)
        read = bytes([READ]) + self.offset.to_bytes(3, "big")
        with m.If(awake):
            m.d.comb += self.copi.eq(rom(read, bits[:5]))
        with m.Else():
            m.d.comb += self.copi.eq(rom(bytes([WAKE]), bits[:3]))

        # The edge that lowers `sck` takes the bit, which the flash has had two clocks to drive.
        byte, expected = Signal(8, reset_less=True), Signal(reset_less=True)
        m.d.sync += expected.eq(rom(image.MAGIC + self.shape, bits[:6]))
        with m.If(self.o.ready):
            m.d.sync += self.o.valid.eq(0)
        with m.If(self.sck):
            m.d.sync += bits.eq(bits + 1), byte.eq(Cat(self.cipo, byte))
            m.d.sync += self.o.valid.eq(bits[:3].all() & weights & ~check)
            with m.If(self.refusal == Refusal.NONE):
                with m.If(header & ~table & (self.cipo != expected)):
                    m.d.sync += self.refusal.eq(Cat(~place[2], place[2]))  # MISSING or SHAPE
                with m.If(check & (self.cipo != crc.top)):
                    m.d.sync += self.refusal.eq(Refusal.CORRUPT)

        m.d.comb += [
            self.table.eq(table & ~weights),
            self.lamps.eq(Cat(self.cipo, byte)),
            self.o.payload.eq(byte),
            self.address.eq(place),
            self.done.eq(ended),
            crc.clear.eq(~header),
            crc.step.eq(self.sck | self.step),
            crc.rotate.eq(check),
            crc.bit.eq(self.cipo),
            self.checksum.eq(crc.top),
        ]
        return m
