"""Microphone interfaces. Each makes a 3 MHz clock, and a sample in every 256 clocks."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pulsear.golden.device import pdm
from pulsear.hdl.ram import rom


class Microphone(wiring.Component):
    """What both interfaces have in common.

    `sd` is captured by the clock edge that raises `sck`, before the microphone can see that edge.
    So it does not matter whether data changes after the falling edge or, as the SPH0645's does,
    after the rising one.

    Ports:
        phase: counts the clocks of a sample period.
        sck, ws, sd: the pins.
        sample: the newest whole sample while `phase` is under 128, and not to be read after that.
        changed: pulses in a period whose sample differs from the one before.

    Throughput: a sample in 256 clocks.
    """

    phase: Signal
    sck: Signal
    ws: Signal
    sd: Signal
    sample: Signal
    changed: Signal

    def __init__(self) -> None:
        pins = {"sck": Out(1), "ws": Out(1), "sd": In(1)}
        super().__init__({"phase": In(8), **pins, "sample": Out(signed(16)), "changed": Out(1)})

    def capture(self, m: Module) -> tuple[Signal, Any]:
        """Drive the clock, and return the data bit and when it is fresh."""
        bit = Signal(reset_less=True)
        m.d.comb += self.sck.eq(self.phase[1])
        m.d.sync += bit.eq(self.sd)
        return bit, self.phase[:2] == 2


class I2s(Microphone):
    """Keeps the top 16 bits of the left channel, whose word arrives from phase 128 on.

    Latency: the word is the `sample` of the next period.
    """

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bit, fresh = self.capture(m)
        wanted = Signal()  # lags by one bit, as an I2S word lags its select
        word = Signal(16, reset_less=True)
        m.d.comb += self.ws.eq(~self.phase[7]), self.sample.eq(word)
        with m.If(fresh):
            m.d.sync += wanted.eq(self.phase[6:] == 2)
            with m.If(wanted):
                m.d.sync += word.eq(Cat(bit, word))
                m.d.comb += self.changed.eq(bit != word[-1])  # the old word leaves as this enters
        return m


class Pdm(Microphone):
    """Filters with `golden.device.pdm`, from one block RAM and one adder. `ws` stays low.

    Four windows are open at any time. Their sums circle through the adder, one per clock, and so
    each meets every bit once. The first four samples after power-up are not whole.

    Latency: a window is four periods long, and its sum is the `sample` of the next.
    """

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        read = rom(m, "taps", 14, pdm.taps().tolist())
        bit, fresh = self.capture(m)
        caught, held, period = Signal(), Signal(), Signal(2)
        with m.If(fresh):
            m.d.sync += caught.eq(bit)
        with m.If(self.phase[:2] == 0):  # in step with the four taps that come out of the RAM
            m.d.sync += held.eq(caught)

        # Windows open at phase 192, so that the sample changes in the second half of a period.
        place = (self.phase[2:] + 16)[:6]
        quarter = (self.phase[:2] + period)[:2]
        m.d.comb += read.addr.eq(Cat(place, quarter))
        with m.If(self.phase == 191):
            m.d.sync += period.eq(period + 1)

        tap = Signal(14, reset_less=True)
        opening = Signal(reset_less=True)
        sums = [Signal(pdm.SUM_BITS, name=f"sum{n}", reset_less=True) for n in range(4)]
        m.d.sync += [
            opening.eq(read.addr == 0),
            tap.eq(Mux(held, read.data, 0)),
            sums[0].eq(sums[3] + tap),
            sums[1].eq(sums[0]),
            sums[2].eq(sums[1]),
            sums[3].eq(Mux(opening, 0, sums[2])),
        ]
        with m.If(opening):
            sample = Cat(sums[2][-16:-1], ~sums[2][-1]).as_signed()
            m.d.sync += self.sample.eq(sample)
            m.d.comb += self.changed.eq(sample != self.sample)
        return m


MICROPHONES: dict[str, type[Microphone]] = {"i2s": I2s, "pdm": Pdm}
