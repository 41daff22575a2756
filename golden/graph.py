"""A design as a graph of stages. It is written once, and everything else is derived from it.

| From the graph | Where |
|---|---|
| The golden model | `golden.chain.Chain` |
| The wiring and the taps | `hdl.core.Core` |
| The budget of clocks | `hdl.budget` |
| The weights' shapes, their image in flash, and the fingerprint | here |
| Each block's test and exported bench | `Graph.stimulus` |
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Self

from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator

from pulsear.golden.device.image import fingerprint_of
from pulsear.golden.params import Frozen, require
from pulsear.golden.stage import Array, Stage, Weights

INPUT = "input"  # the name of the stream that enters a graph


class Graph(Frozen):
    """Stages in the order in which they run. The last one's `o` is the graph's output.

    A stream may feed several stages, and each gets all of it. An input from a later stage closes a
    loop. `graph.bank` is the design of the stage named "bank".
    """

    stages: tuple[Stage, ...] = Field(min_length=1, max_length=64)
    sample_rate: int = Field(default=0, ge=0, le=192_000)  # 0 if the input keeps no time
    microphones: int = Field(default=0, ge=0, le=2)  # with two, their samples alternate

    @field_validator("stages")
    @classmethod
    def _name_every_input(cls, stages: tuple[Stage, ...]) -> tuple[Stage, ...]:
        before = [INPUT, *(stage.streams["o"] for stage in stages)]
        return tuple(
            stage.model_copy(update={"inputs": stage.inputs or (default,)})
            for stage, default in zip(stages, before, strict=False)
        )

    @model_validator(mode="after")
    def _joined(self) -> Self:
        names, streams = [stage.name for stage in self.stages], [INPUT, *self.streams]
        require(len(set(names)) == len(names), "two stages have the same name")
        require(len(set(streams)) == len(streams), "two streams have the same name")
        givers = {stage.streams["o"]: stage for stage in self.stages}
        seen = {INPUT}
        for stage in self.stages:
            ports, first = len(stage.design.input_ports), stage.inputs[0]
            require(len(stage.inputs) == ports, f"{stage.name} takes {ports} streams")
            for name in stage.inputs:
                require(name in streams, f"{stage.name} takes {name}, which no stage gives")
            require(first in seen, f"{stage.name} runs before its first input, {first}")
            if first in givers:
                given, taken = givers[first].design.gives.columns, stage.design.takes.columns
                require(
                    given == taken,
                    f"{first} gives {given} values at a time, but {stage.name} takes {taken}",
                )
            seen.update(stage.streams.values())
        return self

    def __getattr__(self, name: str) -> Any:
        for stage in self.__dict__.get("stages", ()):
            if stage.name == name:
                return stage.design
        return super().__getattr__(name)  # type: ignore[misc]

    def __contains__(self, stream: str) -> bool:
        return stream in self.streams

    @property
    def streams(self) -> list[str]:
        """Every stream but the input, in order. Golden and gateware are compared on each."""
        return [name for stage in self.stages for name in stage.streams.values()]

    @property
    def output(self) -> str:
        return self.streams[-1]

    @property
    def returning(self) -> list[str]:
        """The streams that close a loop."""
        order = [INPUT, *self.streams]
        return [
            name
            for stage in self.stages
            for name in stage.inputs
            if order.index(name) >= order.index(next(iter(stage.streams.values())))
        ]

    @property
    def fingerprint(self) -> bytes:
        """Four bytes that are equal for models which run on the same bitstream."""
        # Without defaults, so that a stage can gain a setting and leave old designs as they were.
        return fingerprint_of(self.model_dump_json(exclude_defaults=True))

    def stage(self, name: str) -> Stage:
        """The stage of this name, or the one that gives the stream of this name."""
        found = [s for s in self.stages if name in (s.name, *s.streams.values())]
        choices = ", ".join(stage.name for stage in self.stages)
        require(found, f"{name} is not a block: choose from {choices}")
        return found[0]

    def part(self, after: str = INPUT, until: str | None = None) -> "Graph":
        """The stages that lead from one stream to another, as a graph of their own."""
        first = 0 if after == INPUT else self.stages.index(self.stage(after)) + 1
        last = self.stages.index(self.stage(until or self.output))
        stages = [
            stage.model_copy(
                update={"inputs": tuple(INPUT if name == after else name for name in stage.inputs)}
            )
            for stage in self.stages[first : last + 1]
        ]
        return Graph.parse({"stages": stages})

    def frames_per_word(self) -> dict[str, Fraction]:
        """For each stage, how many frames it gives for each word of the graph's input."""
        words, frames = {INPUT: Fraction(1)}, {}
        for stage in self.stages:
            takes, gives = stage.design.takes, stage.design.gives
            frames[stage.name] = words[stage.inputs[0]] / (takes.rows * takes.columns)
            for name in stage.streams.values():
                words[name] = frames[stage.name] * gives.rows * gives.columns
        return frames

    def arrays(self) -> dict[str, Array]:
        return {name: form for s in self.stages for name, form in s.design.arrays().items()}

    def check(self, weights: Weights) -> None:
        """Refuse weights that do not suit the stages."""
        found = {name: Array(array.shape, array.dtype.type) for name, array in weights.items()}
        require(found == self.arrays(), "the weights do not suit the design")
        for stage in self.stages:
            stage.design.check(weights)

    def image(self, weights: Weights) -> bytes:
        """What a core takes on `load`: each stage's share, in order."""
        return b"".join(stage.design.image(weights) for stage in self.stages)

    def stimulus(
        self, name: str, traced: Mapping[str, NDArray]
    ) -> tuple[dict[str, NDArray], dict[str, NDArray]]:
        """What one stage takes and gives, by port, out of a trace that includes the input."""
        stage = self.stage(name)
        ports = zip(stage.design.input_ports, stage.inputs, strict=True)
        taken = {port: traced[stream] for port, stream in ports}
        return taken, {port: traced[stream] for port, stream in stage.streams.items()}
