"""The pulse converter and counter."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed

from pulsear.golden import leaky
from pulsear.golden.approach.pulses import PulsesDesign
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter, register
from pulsear.hdl.ram import StateRam


class Pulses(Block):
    """Adds up each channel's envelope. What passes the threshold during a step is its count.

    Ports:
        i: a 15-bit envelope for each channel in turn. A negative one adds nothing.
        o: on a step's last sample, each channel's count of pulses.

    Latency is 1 clock, and it takes a value every 3.
    """

    def __init__(self, design: PulsesDesign) -> None:
        self.design = design
        self.cycles = 3 * design.channels * design.step
        super().__init__(signed(leaky.BITS), design.bits)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, envelope = self.design, self.i.payload
        channel, phase = Counter(design.channels, "channel"), Counter(design.step, "phase")
        m.submodules.charges = ram = StateRam(design.shift + design.bits, design.channels)
        charge, fresh = register(len(ram.r_data), "charge"), Signal(init=1)
        remainder, count = charge[: design.shift], charge[design.shift :]
        m.d.comb += [
            self.o.payload.eq(count),
            ram.r_addr.eq(channel.value),
            ram.blank.eq(fresh),
            ram.w_addr.eq(channel.value),
            ram.w_data.eq(Cat(remainder, Mux(phase.last, 0, count))),
        ]
        with m.FSM():
            with m.State("Read"):
                m.next = "Add"
            with m.State("Add"):
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += charge.eq(Mux(envelope[-1], ram.r_data, ram.r_data + envelope[:-1]))
                with m.If(self.i.valid):
                    m.next = "Write"
            with m.State("Write"):
                m.d.comb += ram.w_en.eq(1), self.o.valid.eq(phase.last)
                with m.If(self.o.ready | ~phase.last):
                    channel.advance(m)
                    with m.If(channel.last):
                        phase.advance(m)
                        m.d.sync += fresh.eq(0)
                    m.next = "Read"
        return m
