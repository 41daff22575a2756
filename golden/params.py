"""What every block's parameters and stored integers have in common."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from pulsear.golden.errors import InputError

Step = Literal["retraining", "reflashing", "synthesis"]
# What a change asks of the user. Synthesis and retraining are each followed by reflashing.
EVERYTHING: tuple[Step, ...] = ("retraining", "synthesis", "reflashing")
RETRAINING: tuple[Step, ...] = ("retraining", "reflashing")
SYNTHESIS: tuple[Step, ...] = ("synthesis", "reflashing")
REFLASHING: tuple[Step, ...] = ("reflashing",)

Int16 = Annotated[int, Field(ge=-(1 << 15), lt=1 << 15)]
UInt15 = Annotated[int, Field(ge=0, lt=1 << 15)]


def param(default: Any, meaning: str, needs: tuple[Step, ...] = EVERYTHING, **limits: Any) -> Any:
    """Declare a parameter, with what `pulsear show` says of it."""
    return Field(default, description=meaning, json_schema_extra={"needs": list(needs)}, **limits)


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


class Frozen(BaseModel):
    """An immutable, checked record that goes to JSON and back."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, data: Any) -> Self:
        """Check plain data, and name the first thing wrong with it."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            message = first["msg"].removeprefix("Value error, ")
            raise InputError(f"{place}: {message}" if place else message) from None

    def _parameters(self, *above: str) -> Iterator[tuple[tuple[str, ...], Any, FieldInfo]]:
        """Each parameter's path through the groups, its plain value, and its declaration."""
        values = self.model_dump(mode="json")
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            if isinstance(value, Frozen):
                yield from value._parameters(*above, name)
            elif isinstance(value, dict):  # groups that the user names
                for key, group in value.items():
                    yield from group._parameters(*above, name, key)
            else:
                yield (*above, name), values[name], field

    def listing(self) -> Iterator[tuple[str, Any, str, list[Step]]]:
        """Each parameter's dotted name, value, meaning, and what changing it needs."""
        for path, value, field in self._parameters():
            extra: Any = field.json_schema_extra
            yield ".".join(path), value, field.description or "", extra["needs"]

    def differences(self, other: Self) -> dict[str, list[Step]]:
        """What each parameter that differs in `other` needs."""
        pairs = zip(self.listing(), other.listing(), strict=True)
        return {name: needs for (name, value, _, needs), new in pairs if value != new[1]}

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """A copy with values replaced by dotted name, as in `{"lso.tau": 0.05}`."""
        known = {".".join(path): path for path, *_ in self._parameters()}
        data = self.model_dump()
        for name, value in settings.items():
            require(name in known, f"{name} is not a parameter; `pulsear show` lists them")
            *groups, last = known[name]
            place = data
            for group in groups:
                place = place[group]
            place[last] = value
        return self.parse(data)
