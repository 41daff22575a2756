"""The three kinds of memory that the cores use, and the quirks of each."""

from collections.abc import Sequence
from typing import Any

from amaranth.hdl import Array, C, Cat, ClockSignal, Instance, Module, Mux, Shape, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.memory import Memory, ReadPort
from amaranth.lib.wiring import In, Out
from amaranth.vendor import SiliconBluePlatform

from pulsear.hdl.power_up import Junk

BLOCK_RAM = {"ram_style": "block"}  # or the tools spend logic cells on the small ones
BULK_BITS = 16  # in a word of SPRAM
SPRAM_ADDRESS_BITS = 14


def _power_up(platform: Any, shape: Shape | int, depth: int) -> list[int]:
    """Zeros, unless a simulation's platform supplies junk."""
    return platform.junk(shape, depth) if isinstance(platform, Junk) else [0] * depth


def rom(m: Module, name: str, shape: Shape | int, words: Sequence[int]) -> ReadPort:
    """Add a table in block RAM to `m`. Its data follow the address by one clock."""
    memory: Memory = Memory(shape=shape, depth=max(2, len(words)), init=words, attrs=BLOCK_RAM)
    m.submodules[name] = memory
    return memory.read_port()


class StateRam(wiring.Component):
    """A word of block RAM for each slot of a time-multiplexed block.

    A read takes one clock, and `r_data` then holds until the next. A clock that writes does not
    read, which spares the tools a bypass (Yosys sees that after `memory_nordff`). With `blank`
    set, a read gives zero: it goes to a word that is never written, so a reset needs neither a
    clearing pass nor a gate on each data bit.
    """

    r_addr: Signal
    r_en: Signal
    r_data: Signal
    blank: Signal
    w_addr: Signal
    w_en: Signal
    w_data: Signal

    def __init__(self, shape: Shape | int, slots: int) -> None:
        self.shape, self.slots = shape, slots
        super().__init__(
            {
                "r_addr": In(range(slots)),
                "r_en": In(1, init=1),
                "r_data": Out(shape),
                "blank": In(1),
                "w_addr": In(range(slots)),
                "w_en": In(1),
                "w_data": In(shape),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        bits = len(self.r_addr)
        address: Value = Cat(self.r_addr, self.blank)  # free while the RAM has depth to spare
        if bits >= 8 and self.slots < 1 << bits:
            address = self.r_addr | self.blank.replicate(bits)
        contents = _power_up(platform, self.shape, self.slots)
        words: Memory = Memory(
            shape=self.shape, depth=1 << len(address), init=contents, attrs=BLOCK_RAM
        )
        m.submodules.words = words
        read, write = words.read_port(), words.write_port()
        m.d.comb += [
            read.addr.eq(address),
            read.en.eq(self.r_en & ~self.w_en),
            self.r_data.eq(read.data),
            write.addr.eq(self.w_addr),
            write.en.eq(self.w_en),
            write.data.eq(self.w_data),
        ]
        return m


class BulkRam(wiring.Component):
    """A large single-port RAM of 16-bit words: SPRAM on an iCE40, a plain memory elsewhere.

    It powers up with junk and cannot be loaded by the bitstream. A clock with no bit of `w_en` (one
    for each nibble) set is a read, whose data follow by one clock. After a write `r_data` is junk.
    """

    addr: Signal
    r_data: Signal
    w_en: Signal
    w_data: Signal

    def __init__(self, depth: int) -> None:
        self.depth = max(depth, 2)
        super().__init__(
            {"addr": In(range(self.depth)), "r_data": Out(16), "w_en": In(4), "w_data": In(16)}
        )

    def write_byte(self, m: Module, when: Value, high: Value, byte: Value) -> None:
        """Drive the write port from `m`, to write one half of the addressed word."""
        m.d.comb += self.w_en.eq(Cat((when & ~high).replicate(2), (when & high).replicate(2)))
        m.d.comb += self.w_data.eq(byte.replicate(2))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if isinstance(platform, SiliconBluePlatform):
            self._sprams(m)
            return m
        contents = _power_up(platform, 16, self.depth)
        words: Memory = Memory(shape=16, depth=self.depth, init=contents)
        m.submodules.words = words
        read, write = words.read_port(), words.write_port(granularity=4)
        m.d.comb += [
            read.addr.eq(self.addr),
            read.en.eq(~self.w_en.any()),
            self.r_data.eq(read.data),
            write.addr.eq(self.addr),
            write.en.eq(self.w_en),
            write.data.eq(self.w_data),
        ]
        if isinstance(platform, Junk):
            written = Signal()
            m.d.sync += written.eq(self.w_en.any())
            m.d.comb += self.r_data.eq(Mux(written, 0xBAD5, read.data))
        return m

    def _sprams(self, m: Module) -> None:
        bank = self.addr[SPRAM_ADDRESS_BITS:]
        last_bank = Signal(len(bank), reset_less=True)
        outputs = [Signal(16, name=f"bank{n}") for n in range(-(-self.depth >> SPRAM_ADDRESS_BITS))]
        for n, output in enumerate(outputs):
            m.submodules[f"spram{n}"] = Instance(
                "SB_SPRAM256KA",
                i_CLOCK=ClockSignal(),
                i_ADDRESS=Cat(self.addr, C(0, SPRAM_ADDRESS_BITS))[:SPRAM_ADDRESS_BITS],
                i_DATAIN=self.w_data,
                i_MASKWREN=self.w_en,
                i_WREN=self.w_en.any(),
                i_CHIPSELECT=bank == n,
                i_STANDBY=0,
                i_SLEEP=0,
                i_POWEROFF=1,  # active low
                o_DATAOUT=output,
            )
        m.d.sync += last_bank.eq(bank)
        m.d.comb += self.r_data.eq(Array(outputs)[last_bank])


class ByteRam(wiring.Component):
    """A `BulkRam` of bytes, for weights."""

    addr: Signal
    r_data: Signal
    w_en: Signal
    w_data: Signal

    def __init__(self, depth: int) -> None:
        self.depth = max(depth, 4)
        super().__init__(
            {"addr": In(range(self.depth)), "r_data": Out(8), "w_en": In(1), "w_data": In(8)}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.ram = ram = BulkRam(-(-self.depth // 2))
        odd, was_odd = self.addr[0], Signal(reset_less=True)
        m.d.sync += was_odd.eq(odd)
        ram.write_byte(m, self.w_en, odd, self.w_data)
        m.d.comb += ram.addr.eq(self.addr[1:]), self.r_data.eq(ram.r_data.word_select(was_odd, 8))
        return m
