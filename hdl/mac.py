"""A multiply-accumulator that is exactly one DSP block."""

from typing import Any

from amaranth.hdl import ClockSignal, Instance, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.vendor import SiliconBluePlatform

from pulsear.hdl.parts import register


class Mac(wiring.Component):
    """`o` = c + a * b, or with `accumulate` `o` + a * b; wrapping, two clocks after the inputs.

    `take` registers a and b, and `take_c` c. On a later clock `update` registers the sum, or with
    `load` just c. Nothing here is reset.

    On an iCE40 it is an SB_MAC16. Yosys would infer one, but leaves registers and adders outside
    it, and nextpnr does not time a path through a DSP block that has no registers. Synthesise
    without `-dsp`, which rewrites the parameters of an instance.
    """

    a: Signal
    b: Signal
    c: Signal
    take: Signal
    take_c: Signal
    update: Signal
    load: Signal
    o: Signal

    def __init__(self, accumulate: bool = False) -> None:
        self.accumulate = accumulate
        super().__init__(
            {
                "a": In(signed(16)),
                "b": In(signed(16)),
                "c": In(signed(32)),
                "take": In(1, init=1),
                "take_c": In(1, init=1),
                "update": In(1, init=1),
                "load": In(1),
                "o": Out(signed(32)),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if isinstance(platform, SiliconBluePlatform):
            m.submodules.dsp = self._ice40()
            return m
        a, b = register(signed(16), "held_a"), register(signed(16), "held_b")
        c, total = register(signed(32), "held_c"), register(signed(32), "total")
        with m.If(self.take):
            m.d.sync += [a.eq(self.a), b.eq(self.b)]
        with m.If(self.take_c):
            m.d.sync += c.eq(self.c)
        with m.If(self.update):
            m.d.sync += total.eq(
                Mux(self.load, c, ((total if self.accumulate else c) + a * b)[:32])
            )
        m.d.comb += self.o.eq(total)
        return m

    def _ice40(self) -> Instance:
        wires: dict[str, Any] = {"p_A_SIGNED": 1, "p_B_SIGNED": 1, "o_O": self.o}
        wires |= {"i_CLK": ClockSignal(), "i_CE": 1, "i_CI": 0, "i_ACCUMCI": 0, "i_SIGNEXTIN": 0}
        for name, value in zip("ABCD", (self.a, self.b, self.c[16:], self.c[:16]), strict=True):
            take = self.take if name in "AB" else self.take_c
            wires |= {f"p_{name}_REG": 1, f"i_{name}": value, f"i_{name}HOLD": ~take}
        for half, carry in ("TOP", 3), ("BOT", 0):  # the top half carries on from the bottom
            wires |= {
                f"p_{half}ADDSUB_LOWERINPUT": 2,  # the 16 x 16 product
                f"p_{half}ADDSUB_UPPERINPUT": int(not self.accumulate),
                f"p_{half}ADDSUB_CARRYSELECT": carry,
                f"p_{half}OUTPUT_SELECT": 1,  # registered
                f"i_OHOLD{half}": ~self.update,
                f"i_OLOAD{half}": self.load,
                f"i_ADDSUB{half}": 0,
                f"i_IRST{half}": 0,
                f"i_ORST{half}": 0,
            }
        return Instance("SB_MAC16", **wires)
