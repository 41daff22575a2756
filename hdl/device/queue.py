"""The queue in front of a core."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib.memory import Memory, ReadPort, WritePort

from pulsear.hdl.block import Block


def two_port_ram(m: Module, name: str, shape: Any, depth: int) -> tuple[WritePort, ReadPort]:
    """Add a RAM to `m` that is never read at the address being written, and so needs no bypass."""
    attrs: dict[str, Any] = {"no_rw_check": 1}
    ram: Memory = Memory(shape=shape, depth=depth, init=[], attrs=attrs)
    m.submodules[name] = ram
    return ram.write_port(), ram.read_port()


class Queue(Block):
    """Holds `depth` words in one block RAM; `depth` is a power of two.

    Latency is 2 clocks, and it gives a word at most every other clock. `taken` counts the words
    read from the RAM. It does without the level counter and the bypass of Amaranth's FIFO.
    """

    cycles = 2

    def __init__(self, shape: Any, depth: int) -> None:
        self.shape, self.depth = shape, depth
        self.taken = Signal(range(depth))
        super().__init__(shape, shape)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        write, read = two_port_ram(m, "ram", self.shape, self.depth)
        given = Signal.like(self.taken)
        grew = Signal()  # equal pointers mean full if the last move was a write
        level = given == self.taken
        m.d.comb += [
            self.i.ready.eq(~(level & grew)),
            write.addr.eq(given),
            write.data.eq(self.i.payload),
            write.en.eq(self.i.valid & self.i.ready),
            read.addr.eq(self.taken),
            read.en.eq(~self.o.valid & (grew | ~level)),
            self.o.payload.eq(read.data),
        ]
        with m.If(write.en):
            m.d.sync += given.eq(given + 1)
        with m.If(read.en):
            m.d.sync += self.taken.eq(self.taken + 1), self.o.valid.eq(1)
        with m.Elif(self.o.ready):
            m.d.sync += self.o.valid.eq(0)
        with m.If(write.en != read.en):
            m.d.sync += grew.eq(write.en)
        return m
