"""Frames to the host."""

from typing import Any

from amaranth.hdl import Cat, Const, Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pulsear.golden.device import frames
from pulsear.golden.device.crc import POLYNOMIAL_16
from pulsear.hdl.device.crc import Crc

FRAME_BITS = 14  # of `time`, that count the clocks of one frame


class Sender(wiring.Component):
    """Sends `golden.device.frames` without pause. `time`, a count of clocks, is all its control.

    A byte leaves every 64 clocks: 40 on the wire and 24 idle. `i` is taken at 55 of the 64 sample
    periods of a frame, so a byte waits under 11 periods. The model's checksum
    comes a bit at a time: `model` is its next bit, and `model_step` asks for the one after.
    `first` marks the first clock of a frame.
    """

    time: Signal
    first: Signal
    sample: Signal
    status: Signal
    taken: Signal
    model: Signal
    model_step: Signal
    i: stream.Interface
    tx: Signal

    def __init__(self) -> None:
        super().__init__(
            {
                "time": In(FRAME_BITS + 16),
                "first": In(1),
                "sample": In(16),
                "status": In(16),
                "taken": In(8),
                "model": In(1),
                "model_step": Out(1),
                "i": In(stream.Signature(9)),
                "tx": Out(1, init=1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.crc = crc = Crc(16, POLYNOMIAL_16)
        clock, bit, high, is_field = self.time[:2], self.time[2:6], self.time[6], self.time[7]
        field, number = self.time[8:FRAME_BITS], self.time[FRAME_BITS:]

        # Of a byte's 16 bit times, 0 fetches it, 7 is the start bit and 8 to 15 are its data.
        fetch, shift = Signal(), Signal()
        m.d.sync += fetch.eq(self.time[:6] == 2), shift.eq((clock == 2) & bit[3])
        header, checksum, output = Signal(), Signal(), Signal()
        m.d.sync += [
            header.eq(is_field & (field < frames.MODEL)),
            checksum.eq(is_field & (field[1:] == frames.MODEL // 2)),
            output.eq(is_field & (field >= frames.OUTPUT) & (field != frames.CRC)),
            crc.rotate.eq(is_field & (field == frames.CRC)),
        ]

        def half(word: Value) -> Value:
            return Mux(high, word[8:], word[:8])

        filled = Signal()  # the low byte of this output field was the core's
        start = Const(frames.VERSION << 8 | frames.SYNC, 16)
        headers = Cat(map(half, [start, number, self.status, self.taken]))
        byte = Signal(8, reset_less=True)
        with m.If(fetch):
            m.d.sync += filled.eq(output & ~high & self.i.valid)
            m.d.comb += self.i.ready.eq(filled)
            m.d.sync += byte.eq(
                Mux(is_field, 0, half(self.sample))
                | Mux(header, headers.word_select(field[:2], 8), 0)
                | Mux(output & ~high & self.i.valid, self.i.payload[:8], 0)
                | Mux(filled, Cat(self.i.payload[8], 1), 0)
            )
        with m.Elif(shift):
            m.d.sync += byte.eq(byte >> 1)

        m.d.comb += [
            crc.bit.eq(Mux(crc.rotate, crc.top, Mux(checksum, self.model, byte[0]))),
            crc.step.eq(shift),
            crc.clear.eq(self.first),
            self.model_step.eq(shift & checksum),
        ]
        with m.If(clock == 3):
            m.d.sync += self.tx.eq(Mux(bit[3], crc.bit, bit != 7))
        return m
