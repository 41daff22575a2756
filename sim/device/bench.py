"""The cocotb test at the pins: sound into the microphone, golden's firings out of the UART."""

from pathlib import Path
from typing import Any

import cocotb
import numpy as np
from cocotb.triggers import Timer, with_timeout

from pulsear.golden.device import frames, image, table
from pulsear.golden.device.frames import LAST, Deframer, Frame, Status
from pulsear.golden.device.messages import Request, encode
from pulsear.sim import cocotb_run
from pulsear.sim.device.pins import Case

TAIL = 16  # frames at the end whose output may still be on its way


async def power_up(dut: Any, case: Case, words: list[int]) -> None:
    Path("sound.hex").write_text("".join(f"{word:x}\n" for word in words))
    Path("flash.hex").write_text(case.flash.ljust(1 << 17, b"\xff").hex("\n") + "\n")
    part = case.microphone
    dut.pdm.value, dut.early.value = part.interface == "pdm", part.early
    dut.asleep.value, dut.delay.value = part.asleep, part.delay
    dut.bit_ps.value = round(1e12 / frames.BAUD / (1 + case.baud_error))
    dut.message.value = int.from_bytes(encode(Request.AUDIO), "little")
    await Timer(1, "ns")
    dut.load.value = 1


async def receive(dut: Any, count: int) -> tuple[list[Frame], bool]:
    """Keeps asking for sound, and checks the red LED and the alert while there is no model.

    Returns the frames, and whether the alert pin was ever seen high.
    """
    deframe, received, raised = Deframer(), list[Frame](), False
    while len(received) < count:
        await with_timeout(dut.batches.value_change, 1, "ms")
        await Timer(1, "ns")
        dut.send.value = int(dut.batches.value) % 2
        received += deframe(int(dut.received.value).to_bytes(64, "little"))
        assert int(dut.batches.value) <= 4 * len(received) + 8, "frames are missing"
        if int(dut.batches.value) == 1:
            assert not dut.red_n.value and not dut.alert.value, "red alone until the model is in"
        raised |= bool(dut.alert.value)
    return received, raised


@cocotb.test()
async def hears_as_golden_does(dut: Any) -> None:
    case: Case = cocotb_run.case()
    words, heard = case.microphone.play(case.sound)
    await power_up(dut, case, words.tolist())
    received, raised = await receive(dut, len(case.sound) // frames.SAMPLES)

    assert [frame.number for frame in received] == list(range(len(received)))
    for part in "microphone", "flash", "uart":
        assert int(getattr(dut, f"{part}_violations").value) == 0, f"the {part}'s timing is broken"
    listening = [frame for frame in received if Status.READY in frame.status]
    assert listening, f"the model was not loaded: {received[-1].refusal.name}"
    assert {frame.checksum for frame in listening} == {case.flash[-image.CHECKSUM :]}
    assert not any(frame.status & (Status.LATE | Status.GARBLED) for frame in received)
    for frame in listening:
        if (start := 64 * frames.SAMPLES * frame.number) < case.microphone.asleep:
            assert Status.DEAD in frame.status, f"a sleeping microphone passed at clock {start}"
    assert Status.DEAD not in listening[-1].status

    heard = heard[frames.SAMPLES * listening[0].number : frames.SAMPLES * len(received)]
    np.testing.assert_array_equal(np.concatenate([frame.samples for frame in listening]), heard)
    output, golden = np.concatenate([frame.output for frame in received]), case.golden()
    due = golden(heard[: -TAIL * frames.SAMPLES])
    possible = np.concatenate([due, golden(heard[-TAIL * frames.SAMPLES :])])
    np.testing.assert_array_equal(output, possible[: max(len(output), len(due))])
    firings = np.count_nonzero(output < LAST)
    assert firings >= case.firings, f"only {firings} firings were compared"
    entries = np.frombuffer(case.flash, "<u2", table.ENTRIES, image.HEADER)
    alerts = (output >= LAST) & (entries[output % table.FIRST_STEP] >> table.RHYTHM_SHIFT != 0)
    np.testing.assert_array_equal(np.concatenate([frame.alerts for frame in received]), alerts)
    assert raised or not any(Status.ALERT in frame.status for frame in received[:-1])
    assert alerts.sum() >= case.alerts, f"only {alerts.sum()} decisions alerted"
    assert alerts.any() or not raised, "the pin rose with no alert"
    cocotb.log.info("%d firings and %d decisions match", firings, len(output) - firings)
