"""The LEGION array: one oscillator's datapath, swept over the nodes."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import data

from pulsear.golden.soundscape.legion import NOISE_BITS, SPARE, LegionDesign
from pulsear.hdl.block import Block
from pulsear.hdl.parts import Counter, register
from pulsear.hdl.ram import StateRam
from pulsear.hdl.soundscape.oscillator import CELL, SLOTS, Oscillator
from pulsear.hdl.soundscape.schedule import Schedule

OSCILLATOR = data.StructLayout({"top_of_y": 6, "active": 1, "stimulated": 1})
COUNT = data.StructLayout({"neighbours": 3, "itself": 1})  # which of them have some flag set


class Legion(Block):
    """Holds a stimulus for the design's `steps`, and then gives each oscillator's state.

    A sweep steps every oscillator once, two clocks each. The stimulus is taken in a sweep of its
    own, at that pace, and the states are given during the last step. New states pass through a
    window two rows long, which counts each node's active neighbours for the next sweep. The
    stimulus passes through the same window, and its counts set the dynamic weights.

    Ports:
        i: a bit for each node, row by row. It is set if the node is stimulated.
        o: an `OSCILLATOR` for each node, in the same order.
    """

    def __init__(self, design: LegionDesign) -> None:
        self.design = design
        self.slots = design.grid.nodes + SPARE
        self.cycles = 2 * self.slots * (design.steps + 1)
        columns = design.grid.columns
        self.centre = columns + 1  # of the window
        near = 1, columns - 1, columns, columns + 1
        self.offsets = [sign * offset for offset in near for sign in (-1, 1)]  # to any neighbour
        super().__init__(1, OSCILLATOR)

    def _schedule(self) -> Schedule:
        """Slot n reads node n."""
        nodes, near = range(self.design.grid.nodes), self.design.grid.neighbours()
        layout = data.StructLayout(
            {
                "stored_node": range(self.slots),  # whose next state this slot stores
                "storing": 1,  # whether that is a node, and not a spare slot
                "neighbours": len(self.offsets),  # which offsets from the window's centre are
                "counted_node": range(self.slots),  # whose count this slot stores
                "last_count": 1,  # of a sweep
                "end": 1,
            }
        )
        rows = []
        for slot in range(self.slots):
            node = (slot - SLOTS - 1 - self.centre) % self.slots  # in the centre of the window
            neighbours = [
                node in nodes and node + k in nodes and near[node, node + k] for k in self.offsets
            ]
            rows.append(
                {
                    "stored_node": (slot - SLOTS) % self.slots,
                    "storing": slot - SLOTS in nodes,
                    "neighbours": sum(int(bit) << n for n, bit in enumerate(neighbours)),
                    "counted_node": (node - 1) % self.slots,
                    "last_count": node == 0,
                    "end": slot == self.slots - 1,
                }
            )
        return Schedule(layout, rows)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.schedule = schedule = self._schedule()
        m.submodules.oscillator = oscillator = Oscillator(self.design)
        m.submodules.cells = cells = StateRam(CELL.size, self.slots)
        m.submodules.active = active = StateRam(COUNT.size, self.slots)
        m.submodules.stimulated = stimulated = StateRam(COUNT.size, self.slots)
        for ram in cells, active, stimulated:
            m.d.comb += ram.r_addr.eq(schedule.slot), ram.r_en.eq(schedule.read)

        # Sweep 0 takes the stimulus, and each of the others is a step.
        plan, sweep = schedule.plan, Counter(self.design.steps + 1, "sweep")
        taking, giving = sweep.value == 0, sweep.last
        at_rest = Signal(init=1)  # until the first step after a reset is over, the RAMs hold junk
        with m.If(schedule.write & plan.end):
            sweep.advance(m)
            m.d.sync += at_rest.eq(at_rest & taking)
        m.d.comb += schedule.go.eq(1), cells.blank.eq(at_rest), active.blank.eq(at_rest)
        with m.If(plan.storing & taking):
            m.d.comb += self.i.ready.eq(schedule.waiting), schedule.go.eq(self.i.valid)
        with m.Elif(plan.storing & giving):
            m.d.comb += self.o.valid.eq(schedule.waiting), schedule.go.eq(self.o.ready)

        stepping, stimulus = schedule.write & ~taking, COUNT(stimulated.r_data)
        stimuli = register(SLOTS, "stimuli")  # of the nodes that are in the oscillator's pipeline
        with m.If(schedule.write):
            m.d.sync += stimuli.eq(Cat(stimulus.itself, stimuli))
        forcing, out = oscillator.forcing, self.o.payload
        m.d.comb += [
            oscillator.read.eq(schedule.read),
            oscillator.write.eq(schedule.write),
            oscillator.cell.eq(cells.r_data),
            forcing.active_neighbours.eq(COUNT(active.r_data).neighbours),
            forcing.stimulated_neighbours.eq(stimulus.neighbours),
            forcing.stimulated.eq(stimulus.itself),
            forcing.inhibited.eq(self._inhibitor(m, plan, stepping, oscillator.inhibits)),
            forcing.noise.eq(self._noise(m, stepping)),
            cells.w_addr.eq(plan.stored_node),
            cells.w_en.eq(stepping),
            cells.w_data.eq(oscillator.stepped),
            out.top_of_y.eq(oscillator.stepped.y[-len(out.top_of_y) :]),
            out.active.eq(oscillator.inhibits),
            out.stimulated.eq(stimuli[-1]),
        ]

        count = self._window(
            m, schedule, Mux(taking, self.i.payload, oscillator.excites & stimuli[-1])
        )
        of_stimulus = Signal()  # it lags `taking`, as a sweep's last counts come during the next
        with m.If(schedule.write & plan.last_count):
            m.d.sync += of_stimulus.eq(taking)
        for ram, its_turn in (active, ~of_stimulus), (stimulated, of_stimulus):
            m.d.comb += [
                ram.w_addr.eq(plan.counted_node),
                ram.w_en.eq(schedule.write & its_turn),
                ram.w_data.eq(count),
            ]
        return m

    def _window(self, m: Module, schedule: Schedule, flag: Value) -> Any:
        """From the flag of the plan's stored node to the `COUNT` of its counted node."""
        window = register(2 * self.centre + 1, "window")
        count: Any = Signal(COUNT)
        around = Cat(window[self.centre - k] for k in self.offsets) & schedule.plan.neighbours
        with m.If(schedule.write):
            m.d.sync += [
                window.eq(Cat(flag, window)),
                count.neighbours.eq(sum(around)),
                count.itself.eq(window[self.centre]),
            ]
        return count

    def _inhibitor(self, m: Module, plan: Any, stepping: Value, inhibits: Value) -> Value:
        """Whether any oscillator was active in the last `hold` steps."""
        in_this_step, in_recent_steps = Signal(), Signal(self.design.hold)
        with m.If(stepping & plan.end):
            m.d.sync += in_recent_steps.eq(Cat(in_this_step, in_recent_steps)), in_this_step.eq(0)
        with m.Elif(stepping & plan.storing & inhibits):
            m.d.sync += in_this_step.eq(1)
        return in_recent_steps.any()

    def _noise(self, m: Module, stepping: Value) -> Value:
        """A bit from a shift register with feedback, new in every slot of a step."""
        bits = Signal(NOISE_BITS)
        with m.If(stepping):
            m.d.sync += bits.eq(Cat(bits[-1] == bits[-2], bits))
        return bits[0]
