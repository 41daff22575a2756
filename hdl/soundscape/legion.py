"""The LEGION array: one oscillator's datapath, swept over the nodes."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value

from pulsear.golden.soundscape.legion import (
    FLOW_BITS,
    NOISE_BITS,
    SPARE,
    X_BITS,
    Y_BITS,
    Y_SHIFT,
    LegionDesign,
)
from pulsear.hdl.block import Block
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import Counter, register
from pulsear.hdl.ram import StateRam, rom
from pulsear.hdl.soundscape.beat import Beat

STORED = 2  # slots from reading an oscillator to storing it


class Legion(Block):
    """A bit of stimulus for each node in; `steps` sweeps later, a byte for each out.

    A sweep is one step of every oscillator, 2 clocks each. New states pass through a window two
    rows long, which counts each node's active neighbours for the next sweep. A first sweep passes
    the stimulus through the same window, and those counts set the dynamic weights.

    Attributes:
        idle: high while it waits for a stimulus or takes one.
        last: high with the last node's byte.
    """

    def __init__(self, design: LegionDesign) -> None:
        self.design = design
        self.slots = design.grid.nodes + SPARE
        self.cycles = 2 * self.slots * (design.steps + 1)
        columns = design.grid.columns
        self.centre = columns + 1  # of the window
        near = 1, columns - 1, columns, columns + 1
        self.offsets = [sign * offset for offset in near for sign in (-1, 1)]
        self.idle, self.last = Signal(init=1), Signal()
        super().__init__(1, 8)

    def _plan(self, m: Module) -> Beat:
        nodes, near = range(self.design.grid.nodes), self.design.grid.neighbours()
        lag = STORED + 1 + self.centre  # to the node in the middle of the window
        rows = []
        for slot in range(self.slots):
            node = (slot - lag) % self.slots
            mask = [
                node in nodes and node + k in nodes and near[node, node + k] for k in self.offsets
            ]
            rows.append(
                {
                    "stored": (slot - STORED) % self.slots,
                    "counted": (node - 1) % self.slots,
                    "mask": sum(int(bit) << n for n, bit in enumerate(mask)),
                    "storing": slot - STORED in nodes,
                    "last_count": node == 0,
                    "last_stored": slot - STORED == nodes[-1],
                    "end": slot == self.slots - 1,
                }
            )
        address = (self.slots - 1).bit_length()
        fields = dict.fromkeys(rows[0], 1) | {"stored": address, "counted": address, "mask": 8}
        return Beat(m, fields, rows)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        design, beat = self.design, self._plan(m)
        plan, sweep = beat.plan, Counter(design.steps + 1, "sweep")
        m.submodules.cells = cells = StateRam(X_BITS + Y_BITS, self.slots)
        m.submodules.excited = excited = StateRam(3, self.slots)
        m.submodules.weights = weights = StateRam(4, self.slots)  # with the node's own stimulus
        taking, sending, fresh = self.idle, Signal(), Signal(init=1)
        for ram in cells, excited, weights:
            m.d.comb += ram.r_addr.eq(beat.slot.value), ram.r_en.eq(beat.read)
        m.d.comb += [
            cells.blank.eq(fresh),
            excited.blank.eq(fresh),
            beat.go.eq(~plan.storing | Mux(taking, self.i.valid, self.o.ready | ~sending)),
            self.last.eq(plan.last_stored),
            self.i.ready.eq(beat.second & plan.storing & taking),
            self.o.valid.eq(beat.second & plan.storing & sending),
        ]
        with m.If(beat.write & plan.end):
            sweep.advance(m)
            before_last = sweep.value == design.steps - 1
            m.d.sync += taking.eq(sending), sending.eq(before_last), fresh.eq(fresh & taking)

        # The noise and the global inhibitor stand still while a stimulus is taken.
        noise, recent, seen = Signal(NOISE_BITS), Signal(design.hold), Signal()
        stepping = beat.write & ~taking
        forcing = Cat(excited.r_data, weights.r_data, recent.any(), noise[0])
        x, excites, inhibits, y = self._step(m, beat, cells.r_data, forcing)
        with m.If(stepping):
            m.d.sync += noise.eq(Cat(~(noise[-1] ^ noise[-2]), noise))
            m.d.sync += seen.eq(~plan.end & (seen | inhibits & plan.storing))
            with m.If(plan.end):
                m.d.sync += recent.eq(Cat(seen, recent))

        stimuli = register(STORED, "stimuli")
        window = register(2 * self.centre + 1, "window")
        pushed = Mux(taking, self.i.payload, excites & stimuli[-1])
        with m.If(beat.write):
            m.d.sync += stimuli.eq(Cat(weights.r_data[-1], stimuli)), window.eq(Cat(pushed, window))
        m.d.comb += [
            cells.w_addr.eq(plan.stored),
            cells.w_en.eq(stepping),
            cells.w_data.eq(Cat(x, y)),
            self.o.payload.eq(Cat(y[-6:], inhibits, stimuli[-1])),
        ]

        # A sweep's last counts are stored during the next.
        ones = rom(m, "ones", 3, [min(n.bit_count(), 7) for n in range(1 << len(self.offsets))])
        of_stimulus = Signal()
        with m.If(beat.write & plan.last_count):
            m.d.sync += of_stimulus.eq(taking)
        m.d.comb += [
            ones.addr.eq(Cat(window[self.centre - k] for k in self.offsets) & plan.mask),
            ones.en.eq(beat.write),
        ]
        for ram, turn in (excited, ~of_stimulus), (weights, of_stimulus):
            m.d.comb += [
                ram.w_addr.eq(plan.counted),
                ram.w_en.eq(beat.write & turn),
                ram.w_data.eq(Cat(ones.data, window[self.centre + 1])),
            ]
        return m

    def _step(self, m: Module, beat: Beat, cell: Value, forcing: Value) -> tuple[Value, ...]:
        """An oscillator's next x, its two flags and its next y, two slots after `cell` was read."""
        design, x, y = self.design, cell[:X_BITS], cell[X_BITS:]
        drive, flow = rom(m, "drive", 16, design.drive), rom(m, "flow", X_BITS + 2, design.flow)
        m.submodules.force, m.submodules.leak = force, leak = Mac(), Mac()
        for mac in force, leak:
            m.d.comb += [
                mac.a.eq(y),
                mac.take.eq(beat.read),
                mac.take_c.eq(beat.read),
                mac.update.eq(beat.write),
            ]
        m.d.comb += [
            drive.addr.eq(forcing),
            force.b.eq(-1),
            force.c.eq(Cat(drive.data[:Y_SHIFT], (drive.data[Y_SHIFT:] + x)[:FLOW_BITS])),
            flow.addr.eq(force.o[Y_SHIFT:]),
            flow.en.eq(beat.read),
            leak.b.eq(design.keep),
            leak.c.eq(design.rise & x[-1].replicate(30)),
        ]
        return flow.data[:X_BITS], flow.data[-2], flow.data[-1], leak.o[Y_BITS:][:Y_BITS]
