"""The UART at several divisors, against waveforms written out here."""

import pytest
from amaranth.sim import Simulator
from hypothesis import given
from hypothesis import strategies as st

from pulsear.hdl.device.uart import Receiver, Transmitter


def simulate(part, bench):
    simulator = Simulator(part)
    simulator.add_clock(1e-6)
    simulator.add_testbench(bench)
    simulator.run()


def bits(data):
    return [bit for byte in data for bit in (0, *(byte >> n & 1 for n in range(8)), 1)]


def received(divisor, levels):
    part, got = Receiver(divisor), []

    async def bench(ctx):
        for level in [*levels, *[1] * 12 * divisor]:
            ctx.set(part.rx, level)
            await ctx.tick()
            got.extend([ctx.get(part.o.payload)] * ctx.get(part.o.valid))

    simulate(part, bench)
    return bytes(got)


@given(st.sampled_from([1, 4, 7]), st.binary(min_size=1, max_size=3))
def test_each_bit_is_sent_for_exactly_the_divisor(divisor, data):
    part, line = Transmitter(divisor), []

    async def bench(ctx):
        ctx.set(part.i.valid, 1)
        for byte in data:
            ctx.set(part.i.payload, byte)
            for clock in range(10 * divisor + 1):
                assert ctx.get(part.i.ready) == (clock == 10 * divisor)
                await ctx.tick()
                line.append(ctx.get(part.tx))

    simulate(part, bench)
    each = [[1] + [bit for bit in bits([byte]) for _ in range(divisor)] for byte in data]
    assert line == [level for levels in each for level in levels]


@pytest.mark.parametrize("speed", [0.98, 1, 1.02])
@given(st.sampled_from([4, 5, 13]), st.binary(min_size=1, max_size=6), st.floats(0, 0.999))
def test_bytes_with_no_gap_are_received_at_any_phase(speed, divisor, data, phase):
    sent = bits(data)
    places = (int((clock + phase) * speed / divisor) for clock in range(11 * divisor * len(data)))
    assert received(divisor, [sent[n] for n in places if n < len(sent)]) == data


def test_a_glitch_and_a_line_held_low_give_nothing():
    assert received(4, [1, 0, 1]) == b""
    good = [bit for bit in bits(b"y") for _ in range(4)]
    assert received(4, [0] * 100 + [1] * 60 + good) == b"y"
