"""The stream rules and cycle counts of each block, proved at the shipped sizes."""

import pytest
from amaranth.hdl import Cat, Module

from pulsear.golden.errors import CheckError
from pulsear.hdl.block import Block
from pulsear.hdl.core import create
from pulsear.sim.formal import prove_contract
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
