"""A core small enough to make the shell's tests quick."""

from dataclasses import dataclass

import numpy as np
from amaranth.hdl import Module, Signal

from pulsear.api.cores import Entry
from pulsear.golden.chain import Chain
from pulsear.hdl.core import Core
from pulsear.host import audio

HANG = 0x1234  # the word on which it stops for 1,024 sample periods
EVERY = 16


@dataclass(frozen=True)
class Model:
    weights: bytes = bytes(range(3, 40))
    shape: bytes = b"toy1"
    core = "toy"
    sample_rate = 46_875
    classes = (("siren", "approaching"), ("siren", "receding"), ("car", "steady"))

    def image(self):
        return self.weights


class Golden(Chain):
    """A packet for every 16 words: the sum of the weights and all words, then two of the bits."""

    def __init__(self, model):
        self.total, self.count = sum(model.weights), 0
        super().__init__([("sums", self.sums)])

    def sums(self, words):
        totals = self.total + np.cumsum(words, dtype=np.int64)
        last = (self.count + np.arange(len(words))) % EVERY == EVERY - 1
        self.total, self.count = self.total + int(words.sum()), self.count + len(words)
        packets = totals[last] & 0xFF, 0x100 | words[last] >> 8 & 3
        return np.stack(packets, 1).ravel().astype(np.uint16)


class Toy(Core):
    cycles = 48

    def __init__(self, model):
        super().__init__()
        self.blocks, self.taps = {}, {"sums": self.o}

    def elaborate(self, platform):
        m = Module()
        total, count, kind, hung = Signal(8), Signal(4), Signal(2), Signal(18)
        m.d.comb += self.load.ready.eq(hung == 0), self.i.ready.eq(~self.o.valid & (hung == 0))
        with m.If(hung.any()):
            m.d.sync += hung.eq(hung - 1)
        with m.Elif(self.load.valid):  # slow to take the next, so that the loader must wait
            m.d.sync += total.eq(total + self.load.payload), hung.eq(self.load.payload[:5])
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += [
                total.eq(total + self.i.payload),
                count.eq(count + 1),
                kind.eq(self.i.payload[8:]),
                hung.eq((self.i.payload == HANG).replicate(18)),
                self.o.valid.eq(count.all()),
                self.o.payload.eq((total + self.i.payload)[:8]),
            ]
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += self.o.valid.eq(~self.o.payload[8]), self.o.payload.eq(0x100 | kind)
        return m


ENTRY = Entry(
    default="toy",
    load=lambda model, settings, config: model if isinstance(model, Model) else Model(),
    read=lambda path, model: map(audio.quantise, audio.stream(path, model.sample_rate)),
    golden=Golden,
    component=Toy,
    microphone=False,
)
LISTENING = ENTRY._replace(microphone=True)
