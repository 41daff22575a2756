"""The stream rules and cycle counts of each block, proved at the shipped sizes."""

import pytest
from amaranth.hdl import Assert, Assume, Cat, Module, Mux, Signal

from pulsear.golden.errors import CheckError
from pulsear.hdl.block import Block
from pulsear.hdl.core import Core, create
from pulsear.hdl.datapath import Datapath
from pulsear.sim.formal import holds_still, prove, prove_contract
from tests.approach.models import untrained


def block_of(preset, name):
    return create(untrained(preset).design.stage(name).design)


def word_cycles(block):
    rows, columns = block.design.takes
    return block.cycles // (rows * columns)


@pytest.mark.parametrize(
    ("preset", "name"),
    [
        *(("paper", name) for name in ["dc", "root", "envelope", "pulses", "delay", "lm2", "conp"]),
        *(("street", name) for name in ["envelope", "pulses", "delay", "traces", "conp"]),
    ],
)
def test_a_word_is_taken_within_the_stated_cycles(preset, name):
    block = block_of(preset, name)
    prove_contract(block, (1, word_cycles(block)))


def test_decimator():
    block = block_of("street", "decimator")
    prove_contract(block, (block.design.factor, block.cycles))


@pytest.mark.parametrize("preset", ["paper", "street"])
def test_the_filter_bank_makes_a_channel_every_13_clocks(preset):
    block = block_of(preset, "bank")
    # The first comes 3 clocks later, as the pipeline fills.
    prove_contract(block, (1, 13 + 3), "o", Cat(mac.o for mac in block.macs.values()))


def test_the_filter_bank_takes_a_sample_within_the_stated_cycles():
    block = block_of("sparse", "bank")
    prove_contract(block, (1, block.cycles), "i", Cat(mac.o for mac in block.macs.values()))


@pytest.mark.parametrize("preset", ["paper", "street"])
def test_an_lso_array_is_searched_within_the_stated_cycles(preset):
    block = block_of(preset, "lso")
    prove_contract(block, (1, block.array_cycles), "io")


@pytest.mark.parametrize(("name", "counted"), [("drive", "o"), ("events", "i")])
def test_a_neuron_takes_four_clocks(name, counted):
    prove_contract(block_of("paper", name), (1, 4), counted)


def test_a_count_one_clock_short_has_no_proof():
    block = block_of("paper", "root")
    with pytest.raises(CheckError, match="FAIL"):
        prove_contract(block, (1, word_cycles(block) - 1))


def test_a_block_that_withdraws_its_output_has_no_proof():
    class Fickle(Block):
        def elaborate(self, platform):
            m = Module()
            m.d.sync += self.o.valid.eq(~self.o.valid)
            return m

    with pytest.raises(CheckError, match="FAIL"):
        prove_contract(Fickle(1, 1))


def test_a_shared_datapath_serves_one_user_at_a_time_and_keeps_none_waiting():
    """If each keeps to its turn, none waits for longer than the budget allows it."""
    blocks = Core(untrained("street").design).blocks.values()
    needs = [block.needs for block in blocks if getattr(block, "shares", False)]
    m = Module()
    m.submodules.shared = shared = Datapath(needs)
    one_round = sum(each.turn + 1 for each in needs)
    m.d.sync += Assert(sum(user.granted for user in shared.users) == 1)
    for user, each in zip(shared.users, needs, strict=True):
        held, waited = Signal(range(each.turn + 2)), Signal(range(one_round + 1))
        m.d.sync += held.eq(Mux(user.wanted & user.granted, held + 1, 0))
        m.d.sync += waited.eq(Mux(user.wanted & ~user.granted, waited + 1, 0))
        m.d.sync += Assume(~user.wanted | (held < each.turn))
        m.d.sync += Assert(waited <= one_round - each.turn)
    assert len(needs) == 4
    prove(m, [user.wanted for user in shared.users])


@pytest.mark.parametrize("name", ["delay", "traces", "lso", "conp"])
def test_a_block_keeps_to_its_turn_on_a_shared_datapath(name):
    """Whatever its streams do, and whenever it is granted."""
    block = create(untrained("street").design.stage(name).design, shares=True)
    m, path = Module(), block.datapath
    m.submodules.block = block
    held, strobes = Signal(range(block.needs.turn + 2)), [path.w_en]
    strobes += [path.multiply, path.new_sum] if block.needs.multiplies else []
    m.d.sync += held.eq(Mux(path.wanted & path.granted, held + 1, 0))
    m.d.sync += Assume(path.granted | (held == 0)), Assume(holds_still(m, block.i))
    m.d.sync += Assert(held <= block.needs.turn), Assert(path.granted | ~Cat(strobes).any())
    prove(m, [path.granted, path.r_data, block.i.valid, block.i.payload, block.o.ready])
