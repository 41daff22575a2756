"""One of pulsear's blocks in another Amaranth design: a level meter with a smooth needle.

python examples/level_meter.py > level_meter.v
"""

from typing import Any

from amaranth.back.verilog import convert
from amaranth.hdl import Module, Signal, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pulsear.golden import leaky
from pulsear.hdl.leaky import Leaky

# A time constant of 10 ms at 48 kHz, for one channel. `leaky.Leaky(DESIGN)` is its exact model.
DESIGN = leaky.LeakyDesign.of("tau", [leaky.leak(0.01, 48_000)], 1, signed=False)


class LevelMeter(wiring.Component):
    samples: stream.Interface
    level: Signal

    def __init__(self) -> None:
        super().__init__({"samples": In(stream.Signature(signed(16))), "level": Out(leaky.BITS)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.smooth = smooth = Leaky(DESIGN)
        sample = self.samples.payload
        m.d.comb += [
            smooth.i.payload.eq(sample[:-1] ^ sample[-1].replicate(15)),  # its size, within one
            smooth.i.valid.eq(self.samples.valid),
            self.samples.ready.eq(smooth.i.ready),
            smooth.o.ready.eq(1),
        ]
        with m.If(smooth.o.valid):
            m.d.sync += self.level.eq(smooth.o.payload)
        return m


if __name__ == "__main__":
    print(convert(LevelMeter(), name="level_meter", emit_src=False))
