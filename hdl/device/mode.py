"""Who feeds the core, and when it starts again."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from pulsear.golden.device.image import Refusal
from pulsear.hdl.device.payloads import MESSAGE
from pulsear.hdl.device.timebase import recently


class Mode(wiring.Component):
    """Follows the host's requests and the loader's verdict.

    A host that is silent for a whole window gives the core back to the microphone. A refused image
    is read again once a window.

    Ports:
        messages: the host's good ones.
        loaded, verdict: the loader's `done` and `refusal`.
        frame_ends, window_ends: from the timebase.
        ready, host, audio, refusal: as a frame's status has them.
        restart: resets the core and all that depends on its model. It is high at power-up, and
            for the first clock of a frame.

    Latency: the outputs change only between frames, so that each frame has one mode.
    """

    messages: stream.Interface
    loaded: Signal
    verdict: Signal
    frame_ends: Signal
    window_ends: Signal
    ready: Signal
    host: Signal
    audio: Signal
    refusal: Signal
    restart: Signal

    def __init__(self) -> None:
        super().__init__(
            {
                "messages": In(stream.Signature(MESSAGE, always_ready=True)),
                "loaded": In(1),
                "verdict": In(Refusal),
                "frame_ends": In(1),
                "window_ends": In(1),
                "ready": Out(1),
                "host": Out(1),
                "audio": Out(1),
                "refusal": Out(Refusal),
                "restart": Out(1, init=1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        request, wants_host, wants_audio = self.messages.payload.request, Signal(), Signal()
        attended = recently(m, self.messages.valid, self.window_ends, "attended")
        with m.If(self.messages.valid):
            m.d.sync += wants_host.eq(request.host), wants_audio.eq(request.audio)
        with m.Elif(~attended):
            m.d.sync += wants_host.eq(0), wants_audio.eq(0)

        accepted = self.loaded & (self.verdict == Refusal.NONE)
        changing_hands = self.host != wants_host
        retry = self.window_ends & self.loaded & ~accepted
        m.d.sync += self.restart.eq(self.frame_ends & changing_hands | retry)
        with m.If(self.frame_ends):
            m.d.sync += [
                self.ready.eq(accepted & ~changing_hands),
                self.host.eq(wants_host),
                self.audio.eq(wants_audio),
            ]
            with m.If(changing_hands):
                m.d.sync += self.refusal.eq(Refusal.NONE)
            with m.Elif(self.loaded):  # so a refusal stands while the loader tries again
                m.d.sync += self.refusal.eq(self.verdict)
        return m
