"""Every stage of every core, and every whole core, against golden."""

import pytest

from pulsear.boards.export.files import files
from pulsear.sim.bench import check_core, check_stage
from pulsear.sim.exported import run_benches
from tests.cases import CASES, STAGES, case


@pytest.mark.parametrize(("name", "stage"), [(n, s) for n in STAGES for s in STAGES[n]])
def test_stage(name, stage):
    model, x = case(name)
    check_stage(model, stage, x)


@pytest.mark.parametrize("name", CASES)
def test_core(name):
    check_core(*case(name))


@pytest.mark.parametrize("name", CASES)
def test_ice40_core(name):
    check_core(*case(name), test="stalled", ice40=True)


@pytest.mark.parametrize("name", CASES)
def test_exported_benches(name, tmp_path):
    """Of the core and of each stage, in one build."""
    model, x = case(name)
    blocks = {"whole": None} | {f"only_{stage}": stage for stage in STAGES.get(name, ())}
    texts = {}
    for module, block in blocks.items():
        texts |= files(model, block, x, module)
    assert run_benches(texts, tmp_path) == set(blocks)
