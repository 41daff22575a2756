"""Flags that follow a value down a pipeline."""

from amaranth.hdl import Cat, Module, Signal, Value


def delays(m: Module, flag: Value, clocks: int, name: str, flush: Value | None = None) -> Value:
    """Bit n is `flag` as it was n clocks ago, unless `flush` has been set since."""
    earlier = Signal(clocks, name=name)
    m.d.sync += earlier.eq(Cat(flag, earlier))
    if flush is not None:
        with m.If(flush):
            m.d.sync += earlier.eq(0)
    return Cat(flag, earlier)
