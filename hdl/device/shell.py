"""A core made into a device: microphone, flash, UART, lamps and the watch on all of them."""

from typing import Any, NamedTuple

from amaranth.hdl import Cat, Module, Mux, ResetInserter, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from pulsear.golden.device import frames, image
from pulsear.golden.device.frames import Status
from pulsear.golden.device.image import Refusal
from pulsear.hdl.core import Core
from pulsear.hdl.device.loader import Loader
from pulsear.hdl.device.microphones import MICROPHONES
from pulsear.hdl.device.queue import Queue, two_port_ram
from pulsear.hdl.device.receiver import Receiver
from pulsear.hdl.device.sender import FRAME_BITS, Sender


class Fitting(NamedTuple):
    """What a shell is told at synthesis."""

    shape: bytes  # of the models that it accepts
    size: int  # of their weights, in bytes
    microphone: str | None = "i2s"  # or "pdm"; with none, only the host feeds the core
    offset: int = 1 << 20  # of the image in flash
    window: int = 23  # faults, the host's silence and retries are timed in 2**window clocks


class Shell(wiring.Component):
    """One count of clocks times everything. Modes change only between frames.

    All pins are active high but `tx` and `rx`. `lamps` holds `golden.device.image.Lamps`.
    """

    mic_sck: Signal
    mic_ws: Signal
    mic_sd: Signal
    flash_select: Signal
    flash_sck: Signal
    flash_copi: Signal
    flash_cipo: Signal
    rx: Signal
    tx: Signal
    green: Signal
    red: Signal
    lamps: Signal

    def __init__(self, core: Core, fitting: Fitting) -> None:
        self.core, self.fitting = core, fitting
        outputs = ["mic_sck", "mic_ws", "flash_select", "flash_sck", "flash_copi", "green", "red"]
        super().__init__(
            dict.fromkeys(outputs, Out(1))
            | dict.fromkeys(["mic_sd", "flash_cipo"], In(1))
            | {"rx": In(1, init=1), "tx": Out(1, init=1), "lamps": Out(8)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        core, fitting = self.core, self.fitting
        restart = Signal(init=1)  # the core, its queue and its loader
        loader = Loader(fitting.shape, fitting.size, fitting.offset)
        queue = Queue(signed(16), frames.QUEUE)
        for name, part in ("core", core), ("loader", loader), ("queue", queue):
            m.submodules[name] = ResetInserter(restart)(part)
        m.submodules.receiver = receiver = Receiver()
        m.submodules.sender = sender = Sender()
        wiring.connect(m, loader.o, core.load)
        wiring.connect(m, queue.o, core.i)
        wiring.connect(m, core.o, sender.i)

        # The frame's number is a counter of its own, to halve the carry chain.
        clocks, number = Signal(FRAME_BITS), Signal(16)
        time = Cat(clocks, number)
        period, last, first, window = Signal(), Signal(), Signal(init=1), Signal()
        m.d.sync += [
            clocks.eq(clocks + 1),
            period.eq(clocks[:8] == 1),
            last.eq(clocks == (1 << FRAME_BITS) - 2),
            first.eq(last),
            window.eq(time[FRAME_BITS : fitting.window].all() & last),
        ]
        with m.If(last):
            m.d.sync += number.eq(number + 1)

        def recent(event: Value, name: str) -> Value:
            """Whether `event` came in this window or the one before."""
            now, before = Signal(name=f"{name}_now"), Signal(name=f"{name}_before")
            m.d.sync += now.eq(event | now & ~window)
            with m.If(window):
                m.d.sync += before.eq(now)
            return now | before

        # The mode. A host that falls silent gives the core back to the microphone.
        wants_host, wants_audio = Signal(), Signal()
        attended = recent(receiver.good, "attended")
        with m.If(receiver.good):
            m.d.sync += Cat(wants_host, wants_audio).eq(receiver.ask[1:])
        with m.Elif(~attended):
            m.d.sync += Cat(wants_host, wants_audio).eq(0)
        ready, host, audio, refusal = Signal(), Signal(), Signal(), Signal(2)
        accepted = loader.done & (loader.refusal == Refusal.NONE)
        m.d.sync += restart.eq(last & (host != wants_host) | window & loader.done & ~accepted)
        with m.If(last):
            m.d.sync += [
                ready.eq(accepted & (host == wants_host)),
                host.eq(wants_host),
                audio.eq(wants_audio),
            ]
            with m.If(host != wants_host):
                m.d.sync += refusal.eq(Refusal.NONE)
            with m.Elif(loader.done):  # so a refusal stands while the loader tries again
                m.d.sync += refusal.eq(loader.refusal)

        dead, clipping = Signal(), Signal()
        with m.If(host):
            m.d.comb += queue.i.valid.eq(receiver.good & receiver.ask[0])
        m.d.comb += queue.i.payload.eq(receiver.word)
        if fitting.microphone:
            m.submodules.microphone = mic = MICROPHONES[fitting.microphone]()
            loud = mic.sample[-6:].matches("011111", "100000")  # within 0.3 dB of full scale
            m.d.comb += [
                mic.phase.eq(clocks),
                mic.sd.eq(self.mic_sd),
                self.mic_sck.eq(mic.sck),
                self.mic_ws.eq(mic.ws),
                sender.sample.eq(Mux(audio, mic.sample, 0)),
                # Before the model is in, the first word differs from the register's zeros.
                dead.eq(~recent(mic.changed & ready, "alive")),
                clipping.eq(recent(period & loud & ready, "clipped")),
            ]
            with m.If(~host):
                m.d.comb += queue.i.valid.eq(period & ready), queue.i.payload.eq(mic.sample)
        late = recent(queue.i.valid & ~queue.i.ready, "late")

        flags = {
            Status.READY: ready,
            Status.HOST: host,
            Status.AUDIO: audio,
            Status.DEAD: dead & ready,
            Status.CLIPPING: clipping,
            Status.LATE: late,
            Status.GARBLED: recent(receiver.bad, "garbled"),
        }
        m.d.comb += [
            receiver.rx.eq(self.rx),
            self.tx.eq(sender.tx),
            sender.time.eq(time),
            sender.first.eq(first),
            sender.status.eq(Cat(*(flags[flag] for flag in Status), 0, refusal)),
            sender.taken.eq(queue.taken),
            sender.model.eq(loader.checksum & ready),
            loader.step.eq(sender.model_step & ready),
            loader.cipo.eq(self.flash_cipo),
            self.flash_select.eq(loader.select),
            self.flash_sck.eq(loader.sck),
            self.flash_copi.eq(loader.copi),
        ]

        # Green blinks only while the core is listening, so no stopped clock can pass for that.
        slow, fast = time[fitting.window], time[fitting.window - 3]
        broken = ~ready | dead | late
        m.d.sync += [
            self.green.eq(Mux(host, ready, ~broken & slow)),
            self.red.eq(~ready | host | Mux(dead, slow, Mux(late, fast, clipping))),
        ]
        if fitting.microphone:
            chirp = broken & ~host & time[fitting.window - 3 : fitting.window + 2].all()
            lamps = self._lamps(m, loader, ready)
            m.d.sync += self.lamps.eq(lamps | chirp)
        return m

    def _lamps(self, m: Module, loader: Loader, ready: Signal) -> Value:
        """The table's entry for the byte that ended the last packet."""
        write, read = two_port_ram(m, "table", 8, image.TABLE)
        output, known = self.core.o, Signal()
        m.d.sync += known.eq(ready & (known | read.en))
        m.d.comb += [
            write.addr.eq(loader.address),
            write.data.eq(loader.lamps),
            write.en.eq(loader.table),
            read.addr.eq(output.payload[:8]),
            read.en.eq(output.valid & output.payload[8]),
        ]
        return Mux(known, read.data, 0)
