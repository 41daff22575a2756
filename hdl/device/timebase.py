"""The one count of clocks that times everything in a shell."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

from pulsear.hdl.device.payloads import TIME

WINDOW_BITS = 23  # a window of 2**23 clocks is 0.7 s
BEATS = 32  # in a window


class Timebase(wiring.Component):
    """Counts clocks from power-up. A window is 2**`window_bits` of them, and at least 32 frames.

    Ports, all outputs:
        time: the count, as TIME.
        period_starts: high for one clock early in each sample period, at phase 2.
        frame_ends, beat_ends, window_ends: high on the last clock of each. A beat is 22 ms.
        slow, fast: square waves for the LEDs, with periods of two windows and a quarter of one.
        chirp: high for the last 4 beats of every 4 windows.
    """

    time: Any
    period_starts: Signal
    frame_ends: Signal
    beat_ends: Signal
    window_ends: Signal
    slow: Signal
    fast: Signal
    chirp: Signal

    def __init__(self, window_bits: int = WINDOW_BITS) -> None:
        self.window_bits = window_bits
        strobes = "period_starts", "frame_ends", "beat_ends", "window_ends"
        waves = "slow", "fast", "chirp"
        super().__init__({"time": Out(TIME)} | dict.fromkeys(strobes + waves, Out(1)))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        time, window = self.time, self.window_bits
        count, in_frame = Value.cast(time), Cat(time.phase, time.field)
        beat = window - (BEATS - 1).bit_length()
        assert beat >= len(in_frame)

        # The frame's number is a counter of its own, to halve the carry chain.
        m.d.sync += in_frame.eq(in_frame + 1)
        with m.If(self.frame_ends):
            m.d.sync += time.frame.eq(time.frame + 1)
        frame_ends_next = in_frame == (1 << len(in_frame)) - 2
        beat_ends_next = frame_ends_next & count[len(in_frame) : beat].all()
        m.d.sync += [
            self.period_starts.eq(time.phase == 1),
            self.frame_ends.eq(frame_ends_next),
            self.beat_ends.eq(beat_ends_next),
            self.window_ends.eq(beat_ends_next & count[beat:window].all()),
        ]
        m.d.comb += [
            self.slow.eq(count[window]),
            self.fast.eq(count[window - 3]),
            self.chirp.eq(count[beat + 2 : window + 2].all()),
        ]
        return m


def recently(m: Module, event: Value, window_ends: Value, name: str) -> Value:
    """Add to `m` a flag that says whether `event` came in this window or the one before."""
    now, before = Signal(name=f"{name}_now"), Signal(name=f"{name}_before")
    m.d.sync += now.eq(event | now & ~window_ends)
    with m.If(window_ends):
        m.d.sync += before.eq(now)
    return now | before
