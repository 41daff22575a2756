"""A multiplier and a RAM that one block has to itself, or that several slow blocks share.

A block raises `wanted` and waits for `granted`. From then until it drops `wanted`, the multiplier
and its own part of the RAM are its alone, and it may use their strobes. It never waits for a stream
during such a turn, so the others wait for a bounded time and no deadlock can form.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.ram import BULK_BITS, BulkRam, StateRam


class Needs(NamedTuple):
    """What a block asks of its datapath."""

    words: int
    turn: int  # the most clocks for which it keeps `wanted` high once it is granted
    multiplies: bool = True
    bulk: bool = False  # whether even its own RAM is too large for block RAM

    @property
    def signature(self) -> wiring.Signature:
        """As the block sees it. Only bulk RAM can write some nibbles of a word and not others."""
        ram = {
            "addr": Out(range(self.words)),
            "w_en": Out(4),
            "w_data": Out(BULK_BITS),
            "r_data": In(BULK_BITS),
        }
        multiplier = {
            "a": Out(signed(16)),
            "b": Out(signed(16)),
            "multiply": Out(1),
            "new_sum": Out(1),
            "result": In(signed(32)),
        }
        turns = {"wanted": Out(1), "granted": In(1)}
        return wiring.Signature(turns | ram | (multiplier if self.multiplies else {}))


class Datapath(wiring.Component):
    """Serves its users in rotation. With a single user it is only wires around the two parts.

    Ports:
        users: a `Needs.signature` for each. A read follows its address by one clock. `multiply`
            adds a * b to `result`, where it shows two clocks later. `new_sum` drops every product
            of earlier clocks.
    """

    def __init__(self, needs: Sequence[Needs]) -> None:
        self.needs = needs
        super().__init__({f"user{n}": In(each.signature) for n, each in enumerate(needs)})
        self.users = [getattr(self, f"user{n}") for n in range(len(needs))]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        if len(self.users) == 1:
            m.d.comb += self.users[0].granted.eq(1)
        else:
            whose_turn = Signal(len(self.users), init=1)  # one bit for each user
            m.d.comb += Cat(user.granted for user in self.users).eq(whose_turn)
            with m.If(~Cat(user.granted & user.wanted for user in self.users).any()):
                m.d.sync += whose_turn.eq(whose_turn.rotate_left(1))
        self._ram(m)
        self._multiplier(m)
        return m

    def _granted(self, users: Sequence[Any], values: Sequence[Value]) -> Value:
        """The value of the user whose turn it is, for a port that does nothing without a strobe."""
        chosen = values[0]
        for user, value in zip(users[1:], values[1:], strict=True):
            chosen = Mux(user.granted, value, chosen)
        return chosen

    def _ram(self, m: Module) -> None:
        # Parts are powers of two, the largest first, so an address is a base with low bits set in.
        sizes = [1 << ceil_log2(each.words) for each in self.needs]
        order = sorted(range(len(sizes)), key=lambda n: -sizes[n])
        bases = [sum(sizes[k] for k in order[: order.index(n)]) for n in range(len(sizes))]
        places = [user.addr | base for user, base in zip(self.users, bases, strict=True)]
        address = self._granted(self.users, places)
        nibbles = self._granted(self.users, [user.w_en for user in self.users])

        ram: BulkRam | StateRam
        if len(self.users) > 1 or self.needs[0].bulk:
            ram = BulkRam(sum(sizes))
            m.d.comb += ram.addr.eq(address), ram.w_en.eq(nibbles)
        else:
            ram = StateRam(BULK_BITS, self.needs[0].words)
            m.d.comb += ram.r_addr.eq(address), ram.w_addr.eq(address), ram.w_en.eq(nibbles[0])
        m.submodules.ram = ram
        m.d.comb += ram.w_data.eq(self._granted(self.users, [user.w_data for user in self.users]))
        m.d.comb += [user.r_data.eq(ram.r_data) for user in self.users]

    def _multiplier(self, m: Module) -> None:
        users = [user for user, each in zip(self.users, self.needs, strict=True) if each.multiplies]
        if not users:
            return
        m.submodules.mac = mac = Mac(accumulate=True)
        adding = Signal()
        m.d.sync += adding.eq(Cat(user.multiply for user in users).any())
        m.d.comb += [
            mac.a.eq(self._granted(users, [user.a for user in users])),
            mac.b.eq(self._granted(users, [user.b for user in users])),
            mac.load.eq(Cat(user.new_sum for user in users).any()),
            mac.update.eq(adding | mac.load),
            *(user.result.eq(mac.o) for user in users),
        ]


class DatapathBlock(Block):
    """A block that works on a `Datapath`.

    Ports:
        datapath: only if it `shares`. The core connects it.

    Attributes:
        turns: how many it takes for a frame.
    """

    datapath: Any
    turns: int

    def __init__(self, i: Any, o: Any, needs: Needs, shares: bool, **ports: wiring.Member) -> None:
        self.needs, self.shares = needs, shares
        shared = {"datapath": Out(needs.signature)} if shares else {}
        super().__init__(i, o, False, **ports, **shared)

    def open_datapath(self, m: Module) -> Any:
        """The port to the shared datapath, or to one of its own that this adds to `m`."""
        if self.shares:
            return self.datapath
        m.submodules.datapath = own = Datapath([self.needs])
        return own.users[0]

    def lend_datapath(self, m: Module, inner: "DatapathBlock") -> None:
        """Pass the shared datapath on to a block inside this one."""
        if self.shares:
            wiring.connect(m, inner.datapath, wiring.flipped(self.datapath))
