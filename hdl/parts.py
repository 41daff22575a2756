"""Small pieces of logic that many blocks use."""

from collections.abc import Sequence

from amaranth.hdl import Array, C, Cat, Module, Mux, Shape, Signal, Value


def register(shape: Shape | int, name: str) -> Signal:
    """A datapath register. Without a reset it can live inside a multiplier block."""
    return Signal(shape, reset_less=True, name=name)


class Counter:
    """Counts from 0 to `count` - 1 and starts again. `last` is high on the final value."""

    def __init__(self, count: int, name: str) -> None:
        self.value = Signal(range(count), name=name)
        # Counting up, the first value with all these bits set is the last one.
        self.last = (self.value & (count - 1)) == count - 1
        self._wraps = count == 1 << len(self.value)

    def advance(self, m: Module) -> None:
        m.d.sync += self.value.eq(self.value + 1)
        if not self._wraps:
            with m.If(self.last):
                m.d.sync += self.value.eq(0)


def lookup(table: Sequence[int], index: Value, shape: Shape | int | range) -> Value:
    """A small table of constants as logic. The last entry also fills the unused addresses."""
    padded = [*table, *[table[-1]] * ((1 << len(index)) - len(table))]
    return Value.cast(Array(C(entry, Shape.cast(shape)) for entry in padded)[index])


def at_least(value: Value, limit: int) -> Value:
    """`value >= limit` as plain gates, which for a constant are fewer than a carry chain."""
    if value.shape().signed:
        value, limit = Cat(value[:-1], ~value[-1]), limit + (1 << (len(value) - 1))
    if limit >= 1 << len(value):
        return C(0)
    result: Value = C(1)
    for n in range(len(value)):
        result = value[n] & result if limit >> n & 1 else value[n] | result
    return result


def saturate(value: Value, bits: int) -> Value:
    """A signed value, clipped to fewer bits."""
    top, sign = value[bits - 1 :], value[-1]
    limit = Cat((~sign).replicate(bits - 1), sign)
    return Mux(top.all() | ~top.any(), value[:bits], limit).as_signed()
