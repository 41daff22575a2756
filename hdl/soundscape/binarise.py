"""Which nodes stimulate LEGION."""

from typing import Any

from amaranth.hdl import Array, Module, Mux, Signal

from pulsear.golden.soundscape.binarise import SIMILARITY_BITS, BinariseDesign
from pulsear.hdl.block import Block
from pulsear.hdl.delayed import delayed
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter
from pulsear.hdl.soundscape.similarity import SIMILARITY
from pulsear.hdl.streams import moves, offer


class Binarise(Block):
    """Compares each node's similarity with a moving average of the best ones.

    The best takes two clocks more than the average has terms. Any other takes one.

    Ports:
        i: a `SIMILARITY` for the best of a vector, and then one for each node.
        o: a bit for each node, a clock after its similarity. It is set if the node is stimulated.
    """

    def __init__(self, design: BinariseDesign) -> None:
        self.design = design
        self.cycles = design.rule.order + 2 + design.nodes
        super().__init__(SIMILARITY, 1)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        rule, given = self.design.rule, self.i.payload
        history = [Signal(SIMILARITY_BITS, name=f"best{n}") for n in range(rule.order)]
        term, empty = Counter(rule.order, "term"), Signal(init=1)
        m.submodules.average = average = Mac(accumulate=True)
        with m.FSM() as fsm:
            with m.State("take"):
                m.d.comb += self.i.ready.eq(~self.o.valid | self.o.ready)
                with m.If(moves(self.i) & given.best):
                    # The very first one also stands for those that never came.
                    for entry, newer in zip(history, [given.similarity, *history], strict=False):
                        m.d.sync += entry.eq(Mux(empty, given.similarity, newer))
                    m.d.sync += empty.eq(0)
                    m.d.comb += average.load.eq(1)
                    m.next = "sum"
            with m.State("sum"):
                term.advance(m)
                with m.If(term.last):
                    m.next = "last_product"
            with m.State("last_product"):
                m.next = "take"
        m.d.comb += [
            average.a.eq(Array(history)[term.value]),
            average.b.eq(rule.weight),
            average.update.eq(average.load | delayed(m, fsm.ongoing("sum"), 1, "summing")),
        ]
        level = average.o[SIMILARITY_BITS:][:SIMILARITY_BITS]
        offer(m, self.o, moves(self.i) & ~given.best, given.similarity > level)
        return m
