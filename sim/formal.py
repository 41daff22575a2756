"""Unbounded proofs, by SymbiYosys, that a block keeps the stream rules and its cycle count."""

import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from amaranth.back.rtlil import convert
from amaranth.hdl import Assert, Assume, Cat, Elaboratable, Module, Signal, Value
from amaranth.lib import stream

from pulsear.boards import tools
from pulsear.boards.export.ports import ports
from pulsear.golden.errors import CheckError, InputError
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter
from pulsear.hdl.streams import moves
from pulsear.host.cache import cached

TIMEOUT = 300  # s

# With `abstract`, every word read from a RAM and every product is an arbitrary value. The proof
# then holds for any contents, so for any model, and the solver need not reason about arithmetic.
SCRIPT = """\
[options]
mode prove
aigsmt none
timeout {timeout}
[engines]
abc pdr
[script]
read_rtlil design.il
hierarchy -top top
proc -norom
flatten
{abstract}
prep -top top -nomem -nordff
[files]
design.il
"""
ABSTRACT = "memory_nordff; delete t:$memwr_v2 t:$meminit_v2; cutpoint t:$memrd* t:$mul"


def holds_still(m: Module, link: stream.Interface, payload: Value | None = None) -> Value:
    """The stream rule: once offered, a payload stays as it is until it is taken."""
    payload = Value.cast(link.payload) if payload is None else payload
    waiting, offered = Signal(), Signal.like(payload)
    m.d.sync += [waiting.eq(link.valid & ~link.ready), offered.eq(payload)]
    return ~waiting | link.valid & (payload == offered)


class Contract(Elaboratable):
    """If its inputs keep the stream rule, a block's outputs do, through any stalls and resets.

    With `pace` = (words, clocks), it also moves that many words within that many clocks, on the
    ports named in `counted`. Clocks on which it is kept waiting (for any input, for its image, or
    by any output) are left out.

    Where `o` is a wide sum of registers, name them in `terms`: the solver shows at once that
    they hold still, and never that their sum does.
    """

    def __init__(
        self,
        block: Block,
        pace: tuple[int, int] | None = None,
        counted: Iterable[str] = ("i",),
        terms: Value | None = None,
    ) -> None:
        self.block, self.pace, self.terms = block, pace, terms
        self.counted = [getattr(block, name) for name in counted]
        self.inputs = {port.name: port.link for port in ports(block) if port.is_input}
        self.outputs = {p.name: p.link for p in ports(block) if p.stalls and not p.is_input}

    @property
    def free(self) -> list[Any]:
        driven = (signal for link in self.inputs.values() for signal in (link.valid, link.payload))
        return [*(link.ready for link in self.outputs.values()), *map(Value.cast, driven)]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.block = self.block
        for name, link in self.inputs.items():
            m.d.sync += Assume(holds_still(m, link), f"{name} holds still")
        for name, link in self.outputs.items():
            terms = self.terms if name == "o" else None
            m.d.sync += Assert(holds_still(m, link, terms), f"{name} holds still")
        if self.pace:
            words, clocks = self.pace
            taken, spent = Counter(words, "taken"), Signal(range(clocks + 1))
            held = [link.valid & ~link.ready for link in self.outputs.values()]
            for name, link in self.inputs.items():
                held.append(link.ready if name == "load" else ~link.valid)
            with m.If(~Cat(held).any()):
                m.d.sync += spent.eq(spent + 1)
            with m.If(Cat(map(moves, self.counted)).any()):
                taken.advance(m)
                with m.If(taken.last):
                    m.d.sync += spent.eq(0)
            m.d.sync += Assert(spent < clocks, "it keeps its pace")
        return m


def prove(design: Elaboratable, free: Sequence[Any], abstract: bool = True) -> None:
    """Raise CheckError unless every Assert holds for ever, for any `free` signals and resets."""
    abc = shutil.which("yosys-abc")
    if abc is None:
        raise InputError("proofs need yosys-abc; `make test` installs it")
    text = convert(design, ports=free, emit_src=False)
    script = SCRIPT.format(timeout=TIMEOUT, abstract=ABSTRACT * abstract)

    def run(folder: Path) -> None:
        (folder / "design.il").write_text(text)
        (folder / "proof.sby").write_text(script)
        programs = ["--yosys", tools.yowasp("yosys"), "--abc", abc]
        log = tools.run([tools.yowasp("sby"), *programs, "proof.sby"], folder)
        if "DONE (PASS" not in log:
            raise CheckError(f"no proof in {folder}")

    cached("proof", text + script, run)


def prove_contract(block: Block, *args: Any, **kwargs: Any) -> None:
    """Prove a `Contract`."""
    contract = Contract(block, *args, **kwargs)
    prove(contract, contract.free)
