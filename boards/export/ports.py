"""A block's streams as plain wires, and golden's values as the words on them."""

from typing import Any, NamedTuple

import numpy as np
from amaranth.hdl import Shape, Value
from amaranth.lib import data, stream, wiring
from numpy.typing import NDArray


class Port(NamedTuple):
    name: str
    link: stream.Interface
    is_input: bool

    @property
    def width(self) -> int:
        return len(Value.cast(self.link.payload))

    @property
    def stalls(self) -> bool:
        """Whether it has a `ready`. An output that is only watched has none."""
        return not self.link.signature.always_ready

    def hex(self, values: NDArray) -> str:
        """A payload on each line. An array's elements are packed, the first in the lowest bits."""
        count = len(elements(self.link.payload))
        bits = self.width // count
        parts = np.asarray(values).reshape(-1, count).astype(object) & (1 << bits) - 1
        words = sum(parts[:, n] << bits * n for n in range(count))
        return "".join(f"{word:x}\n" for word in words)  # type: ignore[union-attr]


def plain_outputs(block: wiring.Component) -> dict[str, wiring.Member]:
    """Outputs that are not streams. They show a block's state, which golden does not model."""
    members = block.signature.members.items()
    return {name: each for name, each in members if each.is_port and each.flow == wiring.Out}


def ports(block: wiring.Component) -> list[Port]:
    """Every stream of a block, with `load` first. It may have no other input."""
    found = []
    for name, member in block.signature.members.items():
        if name in plain_outputs(block):
            continue
        if not (member.is_signature and isinstance(member.signature, stream.Signature)):
            raise TypeError(f"port {name} of {type(block).__name__} is not a stream")
        found.append(Port(name, getattr(block, name), member.flow == wiring.In))
    return sorted(found, key=lambda port: (port.name != "load", not port.is_input))


def elements(payload: Any) -> list[Value]:
    """A payload as golden lists it: an array is a value for each element, and all else is one."""
    if isinstance(payload.shape(), data.ArrayLayout):
        return [Value.cast(element) for element in payload]
    return [Value.cast(payload)]


def describe(shape: Any) -> str:
    """A payload's format, such as "s16", or "{[7:0] data u8, [8] last u1}"."""
    if isinstance(shape, data.ArrayLayout):
        return f"{shape.length} x {describe(shape.elem_shape)}, the first in the lowest bits"
    if isinstance(shape, data.Layout):
        fields = []
        for name, field in shape:
            top = f"{field.offset + field.width - 1}:" * (field.width > 1)
            fields.append(f"[{top}{field.offset}] {name} {describe(field.shape)}")
        return f"{{{', '.join(fields)}}}"
    plain = Shape.cast(shape)
    return f"{'s' if plain.signed else 'u'}{plain.width}"
