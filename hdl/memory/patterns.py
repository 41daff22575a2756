"""The stored patterns, in a RAM that loads itself."""

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import stream

from pulsear.golden.memory.recall import Design
from pulsear.hdl.parts import Counter
from pulsear.hdl.ram import BulkRam
from pulsear.hdl.streams import moves


class Patterns:
    """Adds the RAM to `m`. Its counters follow the load, and are then the owner's to advance.

    `data` is word `word` of pattern `chosen`, or else of `pattern`, a clock later.
    """

    def __init__(
        self, m: Module, design: Design, load: stream.Interface, chosen: Value | None = None
    ) -> None:
        self.word, self.pattern = Counter(design.words, "word"), Counter(design.patterns, "pattern")
        self.loaded, high = Signal(), Signal()
        m.submodules.patterns = ram = BulkRam(design.patterns << len(self.word.value))
        self.data = ram.r_data
        row = self.pattern.value if chosen is None else Mux(self.loaded, chosen, self.pattern.value)
        m.d.comb += [
            load.ready.eq(~self.loaded),
            ram.addr.eq(Cat(self.word.value, row)),
            ram.w_en.eq(Cat((moves(load) & half).replicate(2) for half in (~high, high))),
            ram.w_data.eq(load.payload.replicate(2)),
        ]
        # The owner advances `word` on this, and `pattern` after it.
        self.stored = moves(load) & high
        with m.If(moves(load)):
            m.d.sync += high.eq(~high)
        with m.If(self.stored & self.word.last & self.pattern.last):
            m.d.sync += self.loaded.eq(1)
