"""Graphs that fork, join and loop, and the ways in which a graph can be wrong."""

import numpy as np
import pytest
from amaranth.hdl import Fragment, Module, Signal, signed
from amaranth.lib import stream
from amaranth.lib.wiring import In
from hypothesis import given
from hypothesis import strategies as st

from pulsear.golden.chain import BLOCK, Chain, WholeRows
from pulsear.golden.errors import InputError
from pulsear.golden.graph import INPUT, Graph
from pulsear.golden.memory.recall import recall_graph
from pulsear.golden.packets import PacketsDesign
from pulsear.golden.stage import Array, Frame, Stage, StageDesign
from pulsear.hdl.block import Block
from pulsear.hdl.core import Core
from pulsear.hdl.streams import moves, offer
from pulsear.sim.bench import check
from tests.cases import CASES, case

# Refused graphs leave components that are never elaborated.
pytestmark = pytest.mark.filterwarnings("ignore::amaranth.hdl.UnusedElaboratable")


class AddDesign(StageDesign):
    """Adds a weight to every word."""

    component = f"{__name__}:Add"
    weight: str

    def arrays(self):
        return {self.weight: Array(())}

    def image(self, weights):
        return weights[self.weight].tobytes()

    def golden(self, weights):
        return lambda x: x.astype(np.int16) + weights[self.weight]


class Add(Block):
    cycles = 2

    def __init__(self, design):
        super().__init__(signed(16), signed(16), has_weights=True)

    def elaborate(self, platform):
        m = Module()
        weight, loaded = Signal(signed(8)), Signal()
        m.d.comb += self.load.ready.eq(~loaded), self.i.ready.eq(loaded & ~self.o.valid)
        with m.If(moves(self.load)):
            m.d.sync += weight.eq(self.load.payload), loaded.eq(1)
        offer(m, self.o, moves(self.i), self.i.payload + weight)
        return m


class ProductDesign(StageDesign):
    """Multiplies two streams, word by word."""

    component = f"{__name__}:Product"
    input_ports = ("i", "other")

    def golden(self, weights):
        held = [np.empty(0, np.int16)] * 2

        def multiply(*arrived):
            a, b = (np.append(*each).astype(np.int16) for each in zip(held, arrived, strict=True))
            count = min(len(a), len(b))
            held[:] = a[count:], b[count:]
            return a[:count] * b[:count]

        return multiply


class Product(Block):
    cycles = 2

    def __init__(self, design):
        super().__init__(signed(16), signed(16), other=In(stream.Signature(signed(16))))

    def elaborate(self, platform):
        m = Module()
        both = self.i.valid & self.other.valid & ~self.o.valid
        m.d.comb += self.i.ready.eq(both), self.other.ready.eq(both)
        offer(m, self.o, both, self.i.payload * self.other.payload)
        return m


class HalveDesign(StageDesign):
    """Gives every word of `i` and `back` that is odd, and sends half of each even one round."""

    input_ports = ("i", "back")

    def golden(self, weights):
        def halve(*arrived):
            words = np.concatenate(arrived)
            return {"half": words[words % 2 == 0] // 2, "o": words[words % 2 == 1]}

        return halve


class Wide(StageDesign):
    component = f"{__name__}:Add"

    @property
    def takes(self):
        return Frame(1, 4)


def add(name, *inputs, **options):
    return Stage.of(name, AddDesign(weight=name), *inputs, **options)


# The input forks three ways, the two ways to `product` differ in length, and `square` takes one
# stream on both its ports.
DIAMOND = Graph(
    stages=(
        add("a"),
        add("b"),
        add("c", INPUT),
        add("unused", INPUT),
        Stage.of("product", ProductDesign(), "b", "c"),
        Stage.of("square", ProductDesign(), "product", "product"),
    )
)
WEIGHTS = {name: np.array(n, np.int8) for name, n in {"a": 1, "b": 2, "c": -7, "unused": 9}.items()}


def diamond(x):
    return ((x + 3) * (x - 7)) ** 2


def test_golden_forks_and_joins_over_many_blocks():
    x = np.arange(2 * BLOCK + 5).astype(np.int16)
    assert np.array_equal(Chain(DIAMOND, WEIGHTS)(x), diamond(x))


def test_gateware_forks_and_joins_and_each_stage_gets_its_own_weights():
    x = np.arange(-100, 100, dtype=np.int16)
    expected = {"a": x + 1, "b": x + 3, "c": x - 7, "unused": x + 9, "square": diamond(x)}
    assert DIAMOND.image(WEIGHTS) == bytes([1, 2, 256 - 7, 9])
    check(Core(DIAMOND), x, expected, DIAMOND.image(WEIGHTS))


def test_a_loop_runs_until_it_is_empty():
    graph = Graph(stages=(Stage.of("odd", HalveDesign(), INPUT, "even", outputs={"half": "even"}),))
    traced = Chain(graph).trace(np.array([40, 7, 6]))
    assert (graph.returning, DIAMOND.returning) == (["even"], [])
    assert (traced["odd"].tolist(), traced["even"].tolist()) == ([7, 3, 5], [20, 3, 10, 5])


@pytest.mark.parametrize("name", CASES)
@given(st.lists(st.floats(0, 1), max_size=5))
def test_any_split_of_the_input_gives_the_same_bits_on_every_stream(name, cuts):
    model, x = case(name)
    chain, x = model.golden(), x.ravel()
    parts = [chain.trace(part) for part in np.split(x, sorted(int(len(x) * c) for c in cuts))]
    for stream_name, whole in model.golden().trace(x).items():
        joined = np.concatenate([part[stream_name].ravel() for part in parts])
        assert np.array_equal(joined, whole.ravel()), stream_name


def test_whole_rows_keeps_the_beginning_of_a_row():
    rows = WholeRows(3, np.int16)
    given = [rows(np.array(part)).tolist() for part in ([1, 2], [], [3, 4, 5, 6, 7], [8, 9])]
    assert given == [[], [], [[1, 2, 3], [4, 5, 6]], [[7, 8, 9]]]


@pytest.mark.parametrize(
    ("stages", "cause"),
    [
        ([add("a"), add("a", outputs={"o": "b"})], "two stages have the same name"),
        ([add("a"), add("b", outputs={"o": "a"})], "two streams have the same name"),
        ([add("input")], "two streams have the same name"),
        ([add("a", "b")], "a takes b, which no stage gives"),
        ([add("a", "b"), add("b", INPUT)], "a runs before its first input, b"),
        ([Stage.of("p", ProductDesign())], "p takes 2 streams"),
        ([add("a"), Stage.of("w", Wide())], "a gives 1 values at a time, but w takes 4"),
    ],
)
def test_wrong_links_are_refused(stages, cause):
    with pytest.raises(InputError, match=cause):
        Graph.parse({"stages": stages})


def test_a_port_that_a_stage_lacks_is_refused():
    graph = Graph(stages=(add("a", outputs={"side": "b"}),))
    with pytest.raises(InputError, match="a does not have all of the ports side"):
        Chain(graph, WEIGHTS)(np.zeros(1))
    with pytest.raises(InputError, match="a has no port side"):
        Core(graph)


def test_gateware_refuses_a_link_between_unequal_payloads():
    core = Core(Graph(stages=(Stage.of("bytes", PacketsDesign(words=2)), Stage.of("w", Wide()))))
    with pytest.raises(TypeError, match="bytes carries"):
        Fragment.get(core, None)


def test_weights_of_the_wrong_form_are_refused():
    DIAMOND.check(WEIGHTS)
    for wrong in {"a": np.array(1, np.int16)}, {"a": np.ones(2, np.int8)}, {"d": WEIGHTS["a"]}:
        with pytest.raises(InputError, match="do not suit"):
            DIAMOND.check(WEIGHTS | wrong)


@pytest.mark.parametrize("name", CASES)
def test_a_graph_goes_to_json_and_back(name):
    model, _ = case(name)
    again = type(model.graph).model_validate_json(model.graph.model_dump_json())
    assert again == model.graph and again.fingerprint == model.fingerprint
    assert again.image(model.loaded_weights()) == model.image()


def test_the_fingerprint_follows_the_design():
    assert recall_graph(20, 5).fingerprint != recall_graph(20, 6).fingerprint


@pytest.mark.parametrize(
    "kind", ["", "nothing:Here", "packets:Missing", "stage:StageDesign", "chain:Chain", "..os:Path"]
)
def test_a_file_can_name_only_the_stages_of_this_package(kind):
    with pytest.raises(InputError, match="is not a stage that this release"):
        Graph.parse({"stages": [{"name": "a", "design": {"kind": kind}}]})


@pytest.mark.parametrize("names", [{"name": "a b"}, {"name": "a", "outputs": {"o": "b; c"}}])
def test_a_file_can_give_only_plain_names(names):
    design = {"kind": "packets:PacketsDesign", "words": 1}
    with pytest.raises(InputError, match="should match pattern"):
        Graph.parse({"stages": [{"design": design, **names}]})
