"""The decimating FIR filter, a tap on each clock."""

from typing import Any

from amaranth.hdl import Module, Signal, signed

from pulsear.golden.approach.decimator import FRACTION, TAP_SHIFT, DecimatorDesign
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import StateRam, rom
from pulsear.hdl.streams import moves, offer


class Decimator(Block):
    """Filters the samples and keeps one in `factor`. With no taps it is only wires.

    Ports:
        i: 16-bit samples.
        o: 24-bit ones, with 8 bits below the input's last.

    An output follows every `factor`th input by a clock for each tap and 3 more. While it waits,
    the block still takes all but the last input of the next.
    """

    def __init__(self, design: DecimatorDesign) -> None:
        self.design = design
        self.cycles = len(design.taps) + 3 + design.factor if design.taps else 0
        super().__init__(signed(16), signed(16 + FRACTION))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        taps = self.design.taps
        if not taps:
            m.d.comb += [
                self.o.payload.eq(self.i.payload << FRACTION),
                self.o.valid.eq(self.i.valid),
                self.i.ready.eq(self.o.ready),
            ]
            return m

        head = Counter(1 << len(taps).bit_length(), "head")
        phase, tap = Counter(self.design.factor, "phase"), Counter(len(taps), "tap")
        m.submodules.history = history = StateRam(signed(16), 1 << len(head.value))
        table = rom(m, "taps", signed(16), taps)
        # A tap is read on one clock, loaded into the multiplier on the next, and then added.
        reading, loading, adding = Signal(), Signal(), Signal()
        wrapped = Signal()  # until the ring has filled, what lies before its start is silence

        behind = head.value + (-1 ^ tap.value)  # head - 1 - tap
        m.d.comb += [
            self.i.ready.eq(~reading & ~(phase.last & (loading | adding | self.o.valid))),
            history.w_addr.eq(head.value),
            history.w_en.eq(moves(self.i)),
            history.w_data.eq(self.i.payload),
            history.r_addr.eq(behind),
            history.blank.eq(behind[-1] & ~wrapped),
            table.addr.eq(tap.value),
        ]
        with m.If(moves(self.i)):
            head.advance(m)
            phase.advance(m)
            m.d.sync += [reading.eq(phase.last), wrapped.eq(wrapped | head.last)]
        with m.If(reading):
            tap.advance(m)
            m.d.sync += reading.eq(~tap.last)

        m.submodules.mac = mac = Mac(accumulate=True)
        m.d.sync += loading.eq(reading), adding.eq(loading)
        offer(m, self.o, adding & ~loading)
        m.d.comb += [
            mac.a.eq(history.r_data),
            mac.b.eq(table.data),
            mac.update.eq(loading | adding),
            mac.load.eq(~adding),
            self.o.payload.eq(mac.o >> (TAP_SHIFT - FRACTION)),
        ]
        return m
