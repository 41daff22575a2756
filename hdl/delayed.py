"""Values that follow their data down a pipeline which never stalls."""

from amaranth.hdl import Module, Signal, Value


def delayed(m: Module, value: Value, clocks: int, name: str) -> Value:
    """`value` as it was so many clocks ago. Synthesis merges the registers of equal delays."""
    for n in range(1, clocks + 1):
        later = Signal(value.shape(), name=f"{name}_{n}")
        m.d.sync += later.eq(value)
        value = later
    return value
