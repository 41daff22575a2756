"""The pulse converter and counter."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed

from pulsear.golden import leaky
from pulsear.golden.approach.pulses import PulsesDesign
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter, register
from pulsear.hdl.ram import StateRam
from pulsear.hdl.streams import moves


class Pulses(Block):
    """Each channel's envelope in; on a step's last sample, its count out. 3 clocks a value."""

    cycles = 3

    def __init__(self, design: PulsesDesign) -> None:
        self.design = design
        super().__init__(signed(leaky.BITS), design.bits)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design = self.design
        channel, phase = Counter(design.channels, "channel"), Counter(design.step, "phase")
        m.submodules.charge = ram = StateRam(design.shift + design.bits, design.channels)
        charge = register(len(ram.r_data), "charge")
        fresh, fetch, full = Signal(init=1), Signal(init=1), Signal()

        done = full & (self.o.ready | ~phase.last)
        m.d.sync += [
            self.i.ready.eq(fetch | self.i.ready & ~self.i.valid),
            full.eq(moves(self.i) | full & ~done),
            fetch.eq(done),
        ]
        with m.If(self.i.ready):
            envelope = self.i.payload
            m.d.sync += charge.eq(Mux(envelope[-1], ram.r_data, ram.r_data + envelope[:-1]))
        with m.If(done):
            channel.advance(m)
            with m.If(channel.last):
                phase.advance(m)
                m.d.sync += fresh.eq(0)

        count = charge[design.shift :]
        m.d.comb += [
            self.o.valid.eq(full & phase.last),
            self.o.payload.eq(count),
            ram.r_addr.eq(channel.value),
            ram.blank.eq(fresh),
            ram.w_addr.eq(channel.value),
            ram.w_en.eq(full),
            ram.w_data.eq(Cat(charge[: design.shift], Mux(phase.last, 0, count))),
        ]
        return m
