"""A checksum, a bit at a time."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out


class Crc(wiring.Component):
    """A CRC register of one cell per bit, which can also read itself out through `top`.

    Amaranth's `crc` cannot do that, and needs a second register and a multiplexer to send a
    checksum. This one starts from all ones.

    Ports:
        clear: sets it to all ones again.
        step: takes in `bit`. With `rotate` it turns by one place instead, so that reading it out
            leaves it as it was.
        top: its highest bit, which is the checksum's first on the wire.

    Latency: 1 clock. Throughput: a bit on every clock.
    """

    clear: Signal
    step: Signal
    rotate: Signal
    bit: Signal
    top: Signal

    def __init__(self, width: int, polynomial: int) -> None:
        self.width, self.polynomial = width, polynomial
        inputs = dict.fromkeys(["clear", "step", "rotate", "bit"], In(1))
        super().__init__(inputs | {"top": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        state = Signal(self.width, init=(1 << self.width) - 1, reset_less=True)
        feedback = self.top ^ self.bit
        divided = Cat(0, state[:-1]) ^ Mux(feedback, self.polynomial, 0)
        with m.If(self.clear):
            m.d.sync += state.eq(state.init)
        with m.Elif(self.step):
            m.d.sync += state.eq(Mux(self.rotate, state.rotate_left(1), divided))
        m.d.comb += self.top.eq(state[-1])
        return m
