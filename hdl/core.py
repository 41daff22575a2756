"""The ports that every core has, so that one simulator and one device shell serve them all."""

from amaranth.hdl import signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out


class Block(wiring.Component):
    """A component with a stream in and a stream out, and a stream of bytes if it has weights.

    No `ready` is needed before a `valid`. The domain's reset is synchronous, and one clock of it
    restores the state of power-up, whatever the RAM holds. `cycles` is its cost in clocks.
    """

    i: stream.Interface
    o: stream.Interface
    load: stream.Interface
    cycles: int

    def __init__(self, i: object, o: object, load: bool = False) -> None:
        members = {"i": In(stream.Signature(i)), "o": Out(stream.Signature(o))}
        super().__init__(members | ({"load": In(stream.Signature(8))} if load else {}))


class Core(Block):
    """Takes its model's `image()` on `load` after every reset, then 16-bit words on `i`.

    `o` carries packets: bytes, with bit 8 set on the last of each.

    Attributes:
        blocks: its parts in order, by the names of golden's stages.
        taps: the stream that carries each of golden's stages. The last is `o`.
        cycles: a bound on the clocks per word of input, if `o` is always ready.
    """

    blocks: dict[str, Block]
    taps: dict[str, stream.Interface]

    def __init__(self) -> None:
        super().__init__(signed(16), 9, load=True)
