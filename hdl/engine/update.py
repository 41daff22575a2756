"""The engine's second part: one step of one neuron."""

from amaranth.hdl import C, Cat, Module, Mux, Signal, Value
from amaranth.lib import stream

from pulsear.golden.engine.design import EngineDesign
from pulsear.golden.engine.layers import DECAY_SHIFT, ONE, WORD_BITS, Layer
from pulsear.hdl.engine.stores import WORD, Stores
from pulsear.hdl.mac import Mac
from pulsear.hdl.parts import at_least, register, saturate


def neuron_cycles(design: EngineDesign) -> int:
    """The states of `update`, but for the one that repeats for each synapse."""
    return 14 + design.rests


def _firing(layer: Layer) -> tuple[int, int, bool] | None:
    return (layer.threshold_bits, layer.most_pulses, layer.strict) if layer.most_pulses else None


def _pulses(potential: Value, threshold_bits: int, most: int, strict: bool) -> Value:
    """How often the threshold fits, up to the limit."""
    if strict:
        return at_least(potential, (1 << threshold_bits) + 1)
    whole = potential[threshold_bits:-1]
    return Mux(potential[-1], 0, Mux(at_least(whole, most + 1), most, whole[: most.bit_length()]))


def _after_firing(stores: Stores, potential: Value, pulses: Value, reset: Value) -> Value:
    """What is left of a potential. Only what some layer uses is built."""
    layers = stores.design.layers

    def less_thresholds(bits: int) -> Value:
        return Cat(potential[:bits], potential[bits:] - pulses)

    def fired_and(kind: str) -> Value:
        return stores.setting(lambda layer: layer.reset == kind) & pulses.any()

    left = stores.variant(lambda layer: layer.threshold_bits, less_thresholds)
    left = Mux(fired_and("value"), reset, left)
    if any(layer.reset == "lower" for layer in layers):
        left = Mux(fired_and("lower"), potential - reset, left)
    if any(layer.floored for layer in layers):

        def floor(layer: Layer) -> int | None:
            return -(1 << layer.threshold_bits) if layer.floored else None

        below = stores.variant(floor, lambda least: ~at_least(potential, least))
        applies = stores.setting(lambda layer: layer.floored) & below
        left = Mux(applies, stores.variant(floor, lambda least: C(least, WORD)), left)
    return left


def update(m: Module, stores: Stores, start: Value, potentials: stream.Interface) -> Value:
    """After `start`, update `stores.neuron` from `stores.record`. Returns the last clock of that.

    The RAMs answer a clock late, so each state asks for what the next one needs. A product is added
    on the clock after its operands, and the sum shows on the clock after that.
    """
    design, fetched = stores.design, stores.weights.r_data
    value = register(WORD, "value")  # an input's pulses, then the drive, current and potential
    m.d.comb += stores.state.w_data.eq(value), potentials.payload.eq(value)

    # Unless a state says otherwise, the operands are `value` and the weight that was asked for.
    m.submodules.mac = mac = Mac(accumulate=True)
    multiply, add, new_sum, is_drive = Signal(), Signal(), Signal(), Signal()
    is_byte, high_byte = register(1, "is_byte"), register(1, "high_byte")
    m.d.sync += add.eq(multiply), is_byte.eq(0), high_byte.eq(stores.address[0])
    m.d.comb += [
        mac.a.eq(value),
        mac.b.eq(Mux(is_byte, fetched.word_select(high_byte, 8).as_signed(), fetched.as_signed())),
        mac.update.eq(add | new_sum),
        mac.load.eq(new_sum),
    ]
    drive = stores.variant(lambda layer: layer.drive_shift, lambda shift: mac.o >> shift)
    result = saturate(Mux(is_drive, drive, mac.o >> DECAY_SHIFT), WORD_BITS)

    pulses = Signal(range(max(layer.most_pulses for layer in design.layers) + 1))
    resting, fires = Signal(), stores.setting(lambda layer: layer.most_pulses > 0)
    passed = stores.variant(_firing, lambda firing: _pulses(value, *firing))
    m.d.comb += pulses.eq(Mux(fires & ~resting, passed, 0))
    left = _after_firing(stores, value, pulses, fetched)
    # What the shift drops from a sum. The current's is held until the state RAM is free.
    dropped = mac.o[:DECAY_SHIFT]
    carry = register(DECAY_SHIFT if design.carries else 0, "carry")

    asked, entry = Signal.like(stores.listed, name="asked"), stores.entry(stores.active.r_data)
    m.d.comb += stores.active.r_addr.eq(asked)

    def ask_for_next_input() -> None:
        m.d.sync += asked.eq(asked + 1)
        m.next = "Synapse"
        with m.If(asked == stores.listed):
            m.d.sync += asked.eq(0)
            m.next = "LastSynapse"

    with m.FSM(name="update") as fsm:
        with m.State("Idle"), m.If(start):
            m.next = "AskBias"
        with m.State("AskBias"):  # the bias is the weight of an input that never changes
            stores.ask_constant("bias")
            m.d.comb += new_sum.eq(1)
            m.d.sync += value.eq(stores.setting(lambda layer: 1 << layer.bias_shift))
            ask_for_next_input()
        with m.State("Synapse"):  # multiplies the input before, and asks for this one's weight
            m.d.comb += multiply.eq(1), stores.offset.eq(entry.offset)
            m.d.sync += value.eq(entry.pulses)
            m.d.sync += is_byte.eq(stores.setting(lambda layer: layer.weight_bits == 8))
            ask_for_next_input()
        with m.State("LastSynapse"):
            m.d.comb += multiply.eq(1)
            if design.carries:
                stores.ask_state("current_carry")
            m.next = "AddSynapse"
        with m.State("AddSynapse"):
            if design.carries:  # the next sum starts here
                m.d.comb += mac.c.eq(stores.word[:DECAY_SHIFT])
            m.next = "Drive"

        with m.State("Drive"):
            m.d.comb += is_drive.eq(1), new_sum.eq(1)
            m.d.sync += value.eq(result)
            stores.ask_constant("current_decay")
            if design.currents:  # if not, whatever word comes meets a decay of 0
                stores.ask_state("current")
            m.next = "DecayCurrent"
        with m.State("DecayCurrent"):
            m.d.comb += multiply.eq(1), mac.a.eq(stores.word)
            stores.ask_constant("gain")
            m.next = "Gain"
        with m.State("Gain"):
            m.d.comb += multiply.eq(1)
            if design.carries:
                stores.ask_state("potential_carry")
            m.next = "AddGain"
        with m.State("AddGain"):  # the next sum starts here, so that it rounds
            m.d.comb += mac.c.eq(stores.word[:DECAY_SHIFT] if design.carries else ONE // 2)
            m.next = "Current"

        with m.State("Current"):
            m.d.comb += new_sum.eq(1)
            m.d.sync += value.eq(result)
            if design.carries:
                m.d.sync += carry.eq(dropped)
            stores.ask_constant("potential_decay")
            stores.ask_state("potential")
            m.next = "DecayPotential"
        with m.State("DecayPotential"):
            m.d.comb += multiply.eq(1), mac.a.eq(stores.word)
            if design.currents:
                stores.store("current", value)
            m.next = "Charge"
        with m.State("Charge"):
            m.d.comb += multiply.eq(1), mac.b.eq(ONE)
            if design.carries:
                stores.store("current_carry", carry)
            m.next = "AddCharge"
        with m.State("AddCharge"):
            m.next = "Potential"

        with m.State("Potential"):
            m.d.sync += value.eq(result)
            if design.rests:
                stores.ask_state("resting")
            if design.carries:
                stores.store("potential_carry", dropped)
            m.next = "Rest" if design.rests else "Fire"
        if design.rests:
            with m.State("Rest"):
                rest = stores.setting(lambda layer: layer.rest)
                steps = stores.word[: len(rest)]
                m.d.sync += resting.eq(steps.any())
                stores.store("resting", Mux(steps.any(), steps - 1, Mux(passed.any(), rest, 0)))
                m.next = "Fire"
        with m.State("Fire"):
            stores.store("given", Mux(fires, pulses, value))
            stores.ask_constant("reset")
            m.d.comb += potentials.valid.eq(fires)
            m.next = "Reset"
        with m.State("Reset"):
            stores.store("potential", left)
            m.next = "Idle"
            with m.If(start):
                m.next = "AskBias"
    return fsm.ongoing("Reset")
