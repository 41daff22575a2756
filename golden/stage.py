"""What a stage of a design knows about itself."""

import pkgutil
import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_serializer, field_validator

from pulsear.golden.params import Frozen, require

Weights = Mapping[str, NDArray]
# Takes an array for each input port. Returns one array, or with several output ports a dictionary.
Golden = Callable[..., Any]
PACKAGE = "pulsear.golden."
# Of a stage, stream or port. These come from files, and go into Verilog.
Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,31}$")]


class Frame(NamedTuple):
    """So many rows of so many values. Golden has them in an array; gateware sends them in turn."""

    rows: int
    columns: int


class Array(NamedTuple):
    """The form of an array of weights."""

    shape: tuple[int, ...]
    dtype: type[np.integer] = np.int8


class StageDesign(Frozen):
    """The integers of one stage that are fixed at synthesis.

    A subclass makes the stage's golden model, and names the Amaranth component that is built from
    the same integers. Both keep their state from call to call.
    """

    component: ClassVar[str]  # as "module:Class"; golden only names it, and never imports it
    input_ports: ClassVar[tuple[str, ...]] = ("i",)

    @property
    def takes(self) -> Frame:
        """What it takes on its first input port for each frame that it gives."""
        return Frame(1, 1)

    @property
    def gives(self) -> Frame:
        """What it gives on port `o`, at most."""
        return self.takes

    def golden(self, weights: Weights) -> Golden:
        raise NotImplementedError

    def arrays(self) -> dict[str, Array]:
        """Its share of a model's weights, by name."""
        return {}

    def check(self, weights: Weights) -> None:
        """Refuse values that the gateware could not run as golden does."""

    def image(self, weights: Weights) -> bytes:
        """Its weights as its component takes them on `load`."""
        return b""


class Stage(Frozen):
    """One line of a graph: a design, and the names of the streams that it takes and gives.

    Attributes:
        inputs: a stream for each input port. By default, the one that the stage before gives.
        outputs: a stream's name for each output port. By default port `o` has the stage's name.
        shares: whether it runs so seldom that it takes turns on one multiplier and one RAM.
    """

    name: Name
    design: StageDesign
    inputs: tuple[Name, ...] = ()
    outputs: dict[Name, Name] = Field(default_factory=dict)
    shares: bool = False

    @classmethod
    def of(cls, name: str, design: StageDesign, *inputs: str, **options: Any) -> Self:
        return cls(name=name, design=design, inputs=inputs, **options)

    @property
    def streams(self) -> dict[str, str]:
        """The stream on each output port, with `o` last."""
        return {**self.outputs, "o": self.outputs.get("o", self.name)}

    @field_serializer("design")
    def _with_its_kind(self, design: StageDesign, info: Any) -> dict[str, Any]:
        kind = f"{type(design).__module__}:{type(design).__name__}".removeprefix(PACKAGE)
        return {
            "kind": kind,
            **design.model_dump(mode=info.mode, exclude_defaults=info.exclude_defaults),
        }

    @field_validator("design", mode="before")
    @classmethod
    def _by_its_kind(cls, design: Any) -> Any:
        """A file can name only the stages in this package, so opening one runs no outside code."""
        if not isinstance(design, Mapping):
            return design
        integers = dict(design)
        name, kind = str(integers.pop("kind", "")), None
        if re.fullmatch(r"[a-z][a-z0-9_]*(\.[a-z][a-z0-9_]*)*:[A-Z]\w*", name):
            try:
                kind = pkgutil.resolve_name(PACKAGE + name)
            except (ImportError, AttributeError):
                kind = None
        known = isinstance(kind, type) and issubclass(kind, StageDesign) and kind is not StageDesign
        require(known, f"{name!r} is not a stage that this release of pulsear has")
        return kind.parse(integers)  # type: ignore[union-attr]
