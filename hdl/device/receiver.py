"""Messages from the host."""

from typing import Any

from amaranth.hdl import Cat, Module, ResetInserter, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.crc.catalog import CRC16_MCRF4XX
from amaranth.lib.wiring import In, Out

from pulsear.golden.device import frames, messages
from pulsear.hdl.device import uart
from pulsear.hdl.device.payloads import MESSAGE

BODY_BYTES = -(-messages.BODY // messages.BYTE_BITS)  # the rest hold nothing but checksum


class Receiver(wiring.Component):
    """Gathers and checks `golden.device.messages`.

    Ports:
        rx: the UART's line.
        o: each good message, as a MESSAGE. It is valid for one clock, and cannot wait.
        garbled: high for one clock when a message of the wrong length or checksum ends.

    Latency: 2 clocks after the UART gives the last byte.
    Throughput: the line's, a message in 200 clocks.
    """

    rx: Signal
    o: stream.Interface
    garbled: Signal

    def __init__(self) -> None:
        good = stream.Signature(MESSAGE, always_ready=True)
        super().__init__({"rx": In(1, init=1), "o": Out(good), "garbled": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        ended = Signal()  # a message's last byte came on the clock before
        m.submodules.uart = line = uart.Receiver(frames.DIVISOR)
        crc = CRC16_MCRF4XX(data_width=messages.BYTE_BITS).create()
        m.submodules.crc = ResetInserter(ended)(crc)
        bits, is_last = line.o.payload[:-1], line.o.payload[-1]
        m.d.comb += line.rx.eq(self.rx), crc.data.eq(bits), crc.valid.eq(line.o.valid)

        body = Signal(BODY_BYTES * messages.BYTE_BITS, reset_less=True)
        # A one enters for each byte, so `came[n]` says that there were more than n.
        came = Signal(messages.SIZE + 1)
        with m.If(ended):
            m.d.sync += came.eq(0)
        with m.Elif(line.o.valid):
            m.d.sync += came.eq(Cat(1, came))
        with m.If(line.o.valid & ~came[BODY_BYTES - 1]):
            m.d.sync += body.eq(Cat(body[len(bits) :], bits))

        whole = came[messages.SIZE - 1] & ~came[messages.SIZE] & crc.match_detected
        m.d.sync += [
            ended.eq(line.o.valid & is_last),
            self.o.valid.eq(ended & whole),
            self.garbled.eq(ended & ~whole),
        ]
        m.d.comb += self.o.payload.eq(body)
        return m
