"""Seed small faults into the gateware, one at a time, and see whether the tests catch them.

python benchmarks/mutants.py [COUNT] [hdl/PATH...] [--write]

A fault first meets the checks of tests/test_stages.py whose design it changes, the smallest first.
If it passes those, ABC tries to prove that it changes nothing at their ports. Failing that, it
meets the other tests of its folder. Each fault has a process of its own, forked from this one,
which therefore never imports the gateware.
"""

import ast
import importlib.util
import multiprocessing
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from amaranth.back.rtlil import convert
from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth_boards.icebreaker import ICEBreakerPlatform
from figures import publish

from pulsear.golden.errors import CheckError

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT))
from tests.cases import CASES, STAGES, case  # noqa: E402

SWAPS = {ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd, ast.Add: ast.Sub, ast.Sub: ast.Add}
SWAPS |= {ast.LShift: ast.RShift, ast.RShift: ast.LShift}
APPROACH = [f"tests/approach/test_{name}.py" for name in ("gateware", "proofs", "verify")]
DEVICE = [f"tests/device/test_{name}.py" for name in ("faults", "proofs", "pins", "commands")]
CORES = {f"hdl/{c}": [f"tests/{c}/test_gateware.py"] for c in ("music", "memory", "soundscape")}
# For each folder, the other tests, the quickest first.
OTHER_TESTS = {
    **CORES,
    "hdl/approach": APPROACH,
    "hdl/engine": ["tests/engine/test_gateware.py", *APPROACH],
    "hdl/device": DEVICE,
    "hdl": [*(tests[0] for tests in CORES.values()), *APPROACH, *DEVICE],
}
NOT_BUILT = re.compile(r"in elaborate$|amaranth/(hdl|back|lib)/", re.MULTILINE)
TO_GATES = (
    "read_rtlil {0}.il; hierarchy -top top; proc; flatten; memory; opt_clean; techmap; dffunmap;"
    " setundef -zero -undriven -init; aigmap; opt_clean; write_aiger -zinit -symbols {0}.aig"
)
# For a fault in any other file, a proof for the stages alone holds for their core.
DIFFERENT_IN_A_CORE = {f"hdl/{name}.py" for name in ("streams", "datapath", "mac", "ram")}
LARGEST_PROOF = 400_000  # characters of RTLIL; beyond that its RAM is too large to turn into gates
PROOF_SECONDS = 30
TEST_SECONDS = 60  # of the processor, without compiling


class Fault(NamedTuple):
    file: str
    line: int
    what: str
    source: str  # of the whole module, with the fault


class Check(NamedTuple):
    """One test of tests/test_stages.py. Without a `stage` it is of the whole core."""

    case: str
    stage: str | None = None
    ice40: bool = False

    def design(self) -> str:
        """RTLIL with one output, which holds all that the block's neighbours may look at."""
        from pulsear.boards.export.ports import ports
        from pulsear.hdl.core import Core, create
        from pulsear.hdl.power_up import Junk

        graph, m = case(self.case)[0].graph, Module()
        m.submodules.block = block = (
            create(graph.stage(self.stage).design) if self.stage else Core(graph)
        )
        driven, seen = [], []
        for port in ports(block):
            valid, payload = port.link.valid, Value.cast(port.link.payload)
            ready = [port.link.ready] * port.stalls
            driven += [valid, payload] if port.is_input else ready
            seen += ready if port.is_input else [valid, Mux(valid, payload, 0)]
        output = Signal(len(Cat(seen)))
        m.d.comb += output.eq(Cat(seen))
        platform = ICEBreakerPlatform() if self.ice40 else Junk()
        return convert(m, platform=platform, ports=[*driven, output], emit_src=False)

    def passes(self) -> bool:
        from pulsear.sim.bench import check_core, check_stage

        model, x = case(self.case)
        try:
            if self.stage:
                check_stage(model, self.stage, x)
            else:
                check_core(model, x, "stalled" if self.ice40 else None, self.ice40)
        except (CheckError, RuntimeError, SystemExit):  # the last two if the simulator aborts
            return False
        return True


class Baseline(NamedTuple):
    design: str
    lines: set[tuple[str, int]]  # of hdl/, that run while it is made


BASELINES: dict[Check, Baseline] = {}


def faults_in(path: Path) -> Iterator[Fault]:
    tree, name = ast.parse(path.read_text()), str(path.relative_to(ROOT))
    functions = (n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef))
    bodies = [line for f in functions if f.name != "__init__" for line in f.body]
    for node in dict.fromkeys(node for line in bodies for node in ast.walk(line)):
        if isinstance(node, ast.BinOp) and type(node.op) in SWAPS:
            field, wrong = "op", SWAPS[type(node.op)]()
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Invert):
            field, wrong = "operand", ast.UnaryOp(ast.Invert(), node.operand)
        elif isinstance(node, ast.Call) and ast.unparse(node).endswith((".eq(0)", ".eq(1)")):
            field, wrong = "args", [ast.Constant(1 - node.args[0].value)]
        else:
            continue
        before, right = ast.unparse(node), getattr(node, field)
        setattr(node, field, wrong)
        yield Fault(name, node.lineno, f"`{before}` as `{ast.unparse(node)}`", ast.unparse(tree))
        setattr(node, field, right)


def baseline(check: Check) -> Baseline:
    lines = set()

    def follow(frame: Any, event: str, _: Any) -> Any:
        _, inside, file = frame.f_code.co_filename.rpartition("/hdl/")
        if inside and frame.f_globals["__name__"].startswith("pulsear.hdl."):
            lines.add((f"hdl/{file}", frame.f_lineno))
            return follow
        return None

    sys.settrace(follow)
    design = check.design()
    sys.settrace(None)
    return Baseline(design, lines)


def seed(fault: Fault) -> None:
    name = "pulsear." + fault.file.removesuffix(".py").replace("/", ".")
    assert name not in sys.modules, f"{name} was imported without its fault"
    spec = importlib.util.find_spec(name)
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    exec(compile(fault.source, spec.origin, "exec"), vars(module))


def proved_equal(right: str, wrong: str) -> bool:
    """Whether two designs give the same output on every clock, whatever their inputs."""
    from pulsear.boards import tools

    if len(right) > LARGEST_PROOF:
        return False
    with tempfile.TemporaryDirectory() as scratch:
        for name, design in {"right": right, "wrong": wrong}.items():
            Path(scratch, f"{name}.il").write_text(design)
        command = ["yosys-abc", "-c", "dsec right.aig wrong.aig"]
        try:
            script = f"{TO_GATES.format('right')}; design -reset; {TO_GATES.format('wrong')}"
            tools.yosys(script, Path(scratch))
            log = subprocess.check_output(command, cwd=scratch, text=True, timeout=PROOF_SECONDS)
        except (CheckError, subprocess.SubprocessError):
            return False
    return "Networks are equivalent" in log


def run_tests(file: str) -> str:
    """A fault that keeps the design from elaborating says nothing about the tests."""
    failures = []

    class Listener:
        def pytest_exception_interact(self, report: Any) -> None:
            failures.append(report.longreprtext)

        def pytest_runtest_call(self) -> None:
            """A fault can make a test wait for ever, which fails it as surely as an assertion."""
            signal.signal(signal.SIGVTALRM, lambda *_: pytest.fail("it never ends"))
            signal.setitimer(signal.ITIMER_VIRTUAL, TEST_SECONDS)

    code = pytest.main(["-qx", "--tb=native", str(ROOT / file)], [Listener()])
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    if any(map(NOT_BUILT.search, failures)) or code == pytest.ExitCode.INTERRUPTED:
        return "illegal"
    return {pytest.ExitCode.OK: "missed", pytest.ExitCode.TESTS_FAILED: "caught"}[code]


def outcome(fault: Fault) -> tuple[str, Check | str | None]:
    """Caught, equivalent, missed or illegal; and what caught it."""
    users = [check for check, base in BASELINES.items() if (fault.file, fault.line) in base.lines]
    changed = {}
    try:
        seed(fault)
        for check in users:
            if (design := check.design()) != BASELINES[check].design:
                changed[check] = design
                if not check.passes():
                    return "caught", check
    except (ArithmeticError, LookupError, TypeError, ValueError, SyntaxError, AttributeError):
        return "illegal", None
    alone = {check: design for check, design in changed.items() if check.stage}
    to_prove = alone if alone and fault.file not in DIFFERENT_IN_A_CORE else changed
    if changed and all(proved_equal(BASELINES[c].design, d) for c, d in to_prove.items()):
        return "equivalent", None
    for file in OTHER_TESTS[str(Path(fault.file).parent)]:
        if (result := run_tests(file)) != "missed":
            return result, file
    return "missed", None


def passes_with_no_fault(catcher: Check | str) -> bool:
    return catcher.passes() if isinstance(catcher, Check) else run_tests(catcher) == "missed"


def hush() -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, sys.stdout.fileno())
    os.dup2(nowhere, sys.stderr.fileno())


def forked(function: Any, items: list[Any]) -> Iterator[Any]:
    with multiprocessing.get_context("fork").Pool(None, hush, maxtasksperchild=1) as pool:
        yield from pool.imap(function, items)


def main() -> None:
    count = next((int(word) for word in sys.argv[1:] if word.isdigit()), 50)
    chosen = tuple(word for word in sys.argv[1:] if word.startswith("hdl")) or ("hdl",)
    faults = [fault for path in sorted(ROOT.glob("hdl/**/*.py")) for fault in faults_in(path)]
    faults = [fault for fault in faults if fault.file.startswith(chosen)]
    random.Random(0).shuffle(faults)

    os.environ["PATH"] += os.pathsep + str(ROOT / ".tools" / "bin")
    os.environ.setdefault("PULSEAR_CACHE", str(ROOT / "build" / "cache"))
    os.environ["COCOTB_MAX_FAILURES"] = "1"
    for model, x in map(case, CASES):
        model.golden().trace(x)  # once here, so that no fork has to load golden's kernels
    checks = [Check(name, stage) for name in STAGES for stage in STAGES[name]]
    checks += [Check(name, None, ice40) for name in CASES for ice40 in (False, True)]
    found = zip(checks, forked(baseline, checks), strict=True)
    BASELINES.update(sorted(found, key=lambda each: (not each[0].stage, len(each[1].design))))

    tally, missed, catchers, tried = Counter[tuple[str, str]](), [], set(), 0
    while batch := faults[tried : tried + count - tally.total()]:
        tried += len(batch)
        for fault, (result, catcher) in zip(batch, forked(outcome, batch), strict=True):
            print(result, fault.file, fault.line, fault.what, catcher or "", flush=True)
            if result != "illegal":
                tally[str(Path(fault.file).parent), result] += 1
            if result == "caught":
                catchers.add(catcher)
            if result == "missed":
                missed.append((f"`{fault.file}`", fault.what.replace("|", r"\|")))
    assert all(forked(passes_with_no_fault, list(catchers))), "a test fails with no fault"

    results = "caught", "equivalent", "missed"
    folders = sorted({folder for folder, _ in tally})
    rows = [(f"`{folder}`", *(tally[folder, result] for result in results)) for folder in folders]
    title = f"Folder; {tally.total()} faults of {len(faults)}"
    publish("mutants", [title, "Caught", "Proved to change nothing", "Missed"], rows)
    publish("missed", ["File", "Fault that no test caught"], missed)


if __name__ == "__main__":
    main()
