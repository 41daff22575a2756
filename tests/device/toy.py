"""A core small enough to make the shell's tests quick."""

from dataclasses import dataclass
from types import SimpleNamespace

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
    groups: int = 1  # 1 or 2
    core = "toy"
    sample_rate = 46_875
    classes = (("siren", "approaching"), ("siren", "receding"), ("car", "steady"))

    @property
    def design(self):
        events = SimpleNamespace(groups=self.groups, start=1)
        return SimpleNamespace(events=events, tick_samples=EVERY, sample_rate=self.sample_rate)

    def image(self):
        return self.weights


class Golden(Chain):
    """A packet for every 16 words: the sum of the weights and all words, then a decision.

    The groups take turns. Bits 8 and 9 of the word are group 0's class, and 10 and 11 group 1's.
    """

    def __init__(self, model):
        self.total, self.count, self.groups = sum(model.weights), 0, model.groups
        super().__init__([("sums", self.sums)])

    def sums(self, words):
        totals = self.total + np.cumsum(words, dtype=np.int64)
        places = self.count + np.arange(len(words))
        last = places % EVERY == EVERY - 1
        group = places[last] // EVERY % self.groups
        self.total, self.count = self.total + int(words.sum()), self.count + len(words)
        packets = totals[last] & 0x7F, 0x100 | group << 5 | words[last] >> 8 + 2 * group & 3
        return np.stack(packets, 1).ravel().astype(np.uint16)


class Toy(Core):
    cycles = 48

    def __init__(self, model):
        super().__init__()
        self.blocks, self.taps = {}, {"sums": self.o}
        self.groups = model.groups

    def elaborate(self, platform):
        m = Module()
        total, count, kind, hung = Signal(7), Signal(4), Signal(2), Signal(18)
        group = Signal(range(self.groups))
        m.d.comb += self.load.ready.eq(hung == 0), self.i.ready.eq(~self.o.valid & (hung == 0))
        with m.If(hung.any()):
            m.d.sync += hung.eq(hung - 1)
        with m.Elif(self.load.valid):  # slow to take the next, so that the loader must wait
            m.d.sync += total.eq(total + self.load.payload), hung.eq(self.load.payload[:5])
        with m.If(self.i.valid & self.i.ready):
            m.d.sync += [
                total.eq(total + self.i.payload),
                count.eq(count + 1),
                kind.eq(self.i.payload[8:12].word_select(group, 2)),
                hung.eq((self.i.payload == HANG).replicate(18)),
                self.o.valid.eq(count.all()),
                self.o.payload.eq((total + self.i.payload)[:7]),
            ]
        with m.If(self.o.valid & self.o.ready):
            m.d.sync += (
                self.o.valid.eq(~self.o.payload[8]),
                self.o.payload.eq(0x100 | group << 5 | kind),
            )
            m.d.sync += group.eq(group + ~self.o.payload[8])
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
