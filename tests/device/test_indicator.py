"""The lamps and the pin's rhythms, for events that overlap."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pulsear.api.assembly import make_image, make_shell
from pulsear.golden.device import image, table
from pulsear.hdl.device.indicator import Indicator
from pulsear.host.device.connection import Connection
from pulsear.host.device.watching import watch
from pulsear.sim.device.board import Hardware, SimulatedBoard
from tests.device import toy
from tests.device.test_uart import simulate

# By class number: the source, its motion, its lamps, and its rhythm if it alerts by default.
CLASSES = {
    1: ("siren", "steady", 0x0C, "#############..."),
    2: ("siren", "receding", 0x0A, None),
    3: ("vehicle", "approaching", 0x11, "####....####...."),
    4: ("vehicle", "steady", 0x14, None),
    5: ("horn", "steady", 0x24, "#.#.#.#.#.#.#.#."),
    6: ("doorbell", "steady", 0x44, "##.##..........."),
}
GROUPS = (1, 2), (3, 4), (5,), (6,)
PRIORITY = 5, 3, 1, 6


def run(ticks, groups=4, pin="rhythm"):
    """Each tick's classes, then so many beats. Returns each beat's (pin, lamps), and the marks."""
    part, seen, marks = Indicator(groups), [], []
    content = table.make([kind[:2] for kind in CLASSES.values()], (), pin)

    async def send(ctx, data, last):
        ctx.set(part.i.payload, {"data": data, "last": last})
        ctx.set(part.i.valid, 1)
        await ctx.tick().repeat(3)
        ctx.set(part.o.ready, 1)
        assert ctx.get(part.i.ready)
        marks.append(ctx.get(part.o.payload.alerts))
        await ctx.tick()
        ctx.set(part.i.valid, 0)
        ctx.set(part.o.ready, 0)

    async def bench(ctx):
        ctx.set(part.table.valid, 1)
        for address, byte in enumerate(content[:96]):
            ctx.set(part.table.payload, {"address": address, "data": byte})
            await ctx.tick()
        ctx.set(part.table.valid, 0)
        for numbers, beats in ticks:
            lamps = ctx.get(part.lamps.as_value())
            for group, number in enumerate(numbers):
                assert ctx.get(part.lamps.as_value()) == lamps, "a lamp changed within a tick"
                await send(ctx, 5, last=0)  # a neuron that fired, with the number of a class
                await send(ctx, group << 5 | number, last=1)
            for _ in range(beats):
                await ctx.tick().repeat(2)
                seen.append((ctx.get(part.pin), ctx.get(part.lamps.as_value())))
                ctx.set(part.beat_ends, 1)
                await ctx.tick()
                ctx.set(part.beat_ends, 0)

    simulate(part, bench)
    return seen, marks


def drawn(seen):
    """The pin, with a character for each step of four beats."""
    return "".join(".#"[pin] for pin, _ in seen[::4])


@pytest.mark.parametrize("number", CLASSES)
def test_each_source_has_its_rhythm_from_the_moment_that_it_alerts(number):
    seen, _ = run([([0], 7), ([number], 128), ([0], 4)], groups=1)
    assert drawn(seen[7:]) == (CLASSES[number][3] or "." * 16) * 2 + "."


def test_a_horn_interrupts_a_vehicle_which_has_interrupted_a_siren():
    ticks = [([1, 0, 0, 0], 56), ([1, 3, 0, 0], 24), ([1, 3, 5, 0], 16), ([1, 3, 0, 0], 32)]
    assert drawn(run(ticks)[0]) == "#############." + "####.." + "#.#." + "####...."


@given(st.data(), st.integers(1, 4), st.sampled_from(table.PINS))
def test_lamps_and_pin_combine_all_groups(data, groups, pin):
    classes = st.tuples(*(st.sampled_from([0, *each]) for each in GROUPS[:groups]))
    ticks = data.draw(st.lists(st.tuples(classes, st.integers(1, 20)), min_size=1, max_size=6))
    expected, marks, playing, beat = [], [], None, 0
    for numbers, beats in ticks:
        lamps = np.bitwise_or.reduce([0, *(CLASSES[n][2] for n in numbers if n)])
        first = next((n for n in PRIORITY if n in numbers), None)
        playing, beat = first, beat if first == playing else 0
        for _ in range(beats):
            high = first and (pin == "steady" or CLASSES[first][3][beat // 4 % 16] == "#")
            expected.append((bool(high), lamps))
            beat += 1
        marks += [mark for n in numbers for mark in (0, n in PRIORITY)]
    assert run(ticks, groups, pin) == (expected, marks)


def test_a_whole_device_of_two_groups_alerts_as_it_was_built_and_monitor_says_so():
    """Its beat is one frame. The siren's classes are group 0's, and the car's is group 1's."""
    model = toy.Model(groups=2)
    hardware = Hardware(make_shell(model, window_bits=19))
    board = SimulatedBoard(hardware, make_image(model, ["siren:receding", "car"]))
    scenes = (0, 8), (0x100, 8), (0xD00, 64), (0xE00, 96), (0, 16)
    board.sound = np.concatenate([np.resize(np.int16([x, x + 1]), 64 * n) for x, n in scenes])
    pin = []

    def heard():
        for lost, frame in Connection(board).listen():
            pin.append(board.alert)
            yield lost, frame

    records = list(watch(heard(), {image.checksum(model.weights): model.classes}, 0.25))
    told = [(r["kind"], r["source"], r["motion"], r["alert"]) for r in records]
    assert told == [
        ("start", "siren", "approaching", False),
        ("start", "car", "steady", True),
        ("end", "siren", "approaching", False),
        ("start", "siren", "receding", True),
        ("reading", "siren", "receding", True),
        ("end", "siren", "receding", True),
        ("end", "car", "steady", True),
    ]
    assert [event["source"] for event in records[4]["events"]] == ["siren", "car"]
    steps = "".join(".#"[level] for level in pin[pin.index(True) + 1 :: 4])
    assert steps.startswith("##.##..........." + "#############..." + "########.")
