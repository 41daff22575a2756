"""Messages from the host."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from pulsear.golden.device import messages
from pulsear.golden.device.crc import POLYNOMIAL_16
from pulsear.hdl.device.crc import Crc


class Receiver(wiring.Component):
    """A UART of four clocks per bit that shifts its bits straight into a message.

    In the stop bit that ends a message, `good` or `bad` pulses. `word` and `ask` are valid with
    `good`. Each bit is sampled 1 to 2 clocks into its 4, so the host may be 2% fast or slow.
    """

    rx: Signal
    word: Signal
    ask: Signal
    good: Signal
    bad: Signal

    def __init__(self) -> None:
        super().__init__(
            {"rx": In(1), "word": Out(16), "ask": Out(3), "good": Out(1), "bad": Out(1)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        line = Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.rx, line, init=1)
        m.submodules.crc = crc = Crc(16, POLYNOMIAL_16)

        # Clocks since the start bit was seen. Bits are read at 1 (start), 5, 9 and so on.
        time = Signal(6)
        data, marker, stop = Signal(), Signal(), Signal()
        with m.If(stop | (time == 1) & line):  # the latter was a glitch
            m.d.sync += time.eq(0)
        with m.Elif(time.any() | ~line):
            m.d.sync += time.eq(time + 1)
        m.d.sync += [
            data.eq((time[:2] == 0) & time[2:5].any() & ~time[5]),
            marker.eq(time == 32),
            stop.eq(time == 36),
        ]

        bits = Signal(21, reset_less=True)  # the first three bytes
        count = Signal(range(messages.SIZE + 1))  # of bytes; it stays at SIZE for too many
        ending = Signal()
        with m.If(data & (count < 3)):
            m.d.sync += bits.eq(Cat(bits[1:], line))
        with m.If(ending):
            m.d.sync += count.eq(0)
        with m.Elif(stop & (count != messages.SIZE)):
            m.d.sync += count.eq(count + 1)

        last = Signal()
        with m.If(marker):
            m.d.sync += last.eq(line)
        whole = Signal()
        m.d.sync += whole.eq(crc.zero & (count == messages.SIZE - 1)), ending.eq(stop & last)
        m.d.comb += [
            crc.bit.eq(line),
            crc.step.eq(data),
            crc.clear.eq(ending),
            Cat(self.word, self.ask).eq(bits),
            self.good.eq(ending & whole),
            self.bad.eq(ending & ~whole),
        ]
        return m
