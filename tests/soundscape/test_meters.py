"""Logs as meters and spreadsheets save them: the right levels and times, or the cause by name."""

import re
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from pulsear.golden.errors import InputError
from pulsear.golden.soundscape import bands
from pulsear.host.soundscape import meter
from tests.soundscape.logs import LEVELS, NAMES, START, read, save, stamps, table

CLEAN = table()
LINES = CLEAN.splitlines(keepends=True)
EUROPEAN = table(form="%d-%m-%Y,%H:%M:%S").replace(",", ";").replace(".", ",")
KILO = [f"{hz / 1000:g}kHz" if hz >= 1000 else f"{hz:g}Hz" for hz in bands.NOMINAL]
NOISECAPTURE = table(
    form=lambda t: f"45.6,{t.replace(tzinfo=UTC).timestamp():.0f}321,{t.second}",
    head="leq_mean,leq_utc,leq_id",
    names=[f"leq_{hz:g}" for hz in bands.NOMINAL],
)


def serial(time):
    return (time - datetime(1899, 12, 30)) / timedelta(days=1)


def xl2(kind="LZeq"):
    """Its rows are stamped as they end."""
    rows = table(
        times=stamps(12, START + timedelta(seconds=1)),
        form=",%Y-%m-%d  ,%H:%M:%S  ,00:00:59  ,  ",
        head=",Date,Time,Timer,Band [Hz]",
        names=[f"{hz:.1f} " for hz in bands.NOMINAL],
    )
    head, *body = rows.replace(",", "\t").splitlines(keepends=True)
    units = "\t[YYYY-MM-DD]\t[hh:mm:ss]\t[hh:mm:ss]\t" + "\t[dB]" * 28 + "\n"
    top = "XL2 RTA Spectrum Logging:\n\n# Setup\n\tResolution:\t1/3 Octave\n\n"
    totals = f"\n# RTA LOG Results {kind} over the whole log period\n{head}{units}{body[3]}"
    return f"{top}# RTA LOG Results {kind}_dt\n{head}{units}{''.join(body)}{totals}"


SAME = {
    "clean": CLEAN,
    "xl2": xl2(),
    "quoted, with decimal commas": re.sub(r"[^;\n]+", r'"\g<0>"', EUROPEAN).replace("\n", "\r\n"),
    "decimal commas between commas": re.sub(r"[^;\n]+", r'"\g<0>"', EUROPEAN).replace(";", ","),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows text, with a title": f"Größe der Straße;\n\n{EUROPEAN}".encode("cp1252"),
    "spaces": CLEAN.replace(",", "  "),
    "month first": table(form="%m/%d/%Y,%I:%M:%S %p"),
    "short year": table(form="%d.%m.%y %H:%M:%S", head="Zeit"),
    "month's name": table(form="%d %b %Y %H:%M:%S", head="Start"),
    "iso with an offset": table(form="%Y-%m-%dT%H:%M:%S.000+05:30", head="timestamp"),
    "start and end": table(form="%Y-%m-%d 00:00:00,%Y-%m-%d %H:%M:%S", head="End,Start time"),
    "serial": table(form=lambda t: f"{serial(t):.8f}", head="Date"),
    "serial in two": table(form=lambda t: f"{int(serial(t))},{serial(t) % 1:.8f}"),
    "unix": table(form=lambda t: f"{t.replace(tzinfo=UTC).timestamp()}", head="time"),
    "jitter": table(
        times=[t + timedelta(seconds=n % 3 * -0.02) for n, t in enumerate(stamps(12))],
        form="%Y-%m-%d,%H:%M:%S.%f",
    ),
    "newest first": "".join(LINES[:1] + LINES[:0:-1]),
    "columns reversed": "\n".join(",".join(line.strip().split(",")[::-1]) for line in LINES),
    "joined exports": "".join(LINES[:8] + LINES[:1] + LINES[5:]),
    "nvspl": table(
        np.hstack([LEVELS[:, :3], LEVELS, LEVELS[:, :3]]),
        form="PARK001,%Y-%m-%d %H:%M:%S.000",
        head="SiteID,STime,H12p5,H15p8,H20",
        names=[*(f"H{hz:g}".replace(".", "p") for hz in bands.NOMINAL), "dbA", "dbC", "GChar1"],
    ),
    "noisecapture": NOISECAPTURE,
    "unix in thousands": re.sub(r"\d{13}", lambda ms: f'"{int(ms[0]):,}"', NOISECAPTURE),
    "k for the point": table(names=[re.sub(r"\.(\d+)kHz", r"k\1", name) for name in KILO]),
    "decimal commas in names": table(names=[f'"{name}"'.replace(".", ",") for name in KILO]),
    "kilohertz": table(names=KILO),
    "thousands": table(names=[f'"{hz:,g} Hz"' for hz in bands.NOMINAL]),
    "thousands and tenths": table(names=[f'"{hz:,.1f}"' for hz in bands.NOMINAL]),
    "exact centres": table(names=[f"1/3 LZeq_{hz:.1f}" for hz in bands.CENTRES]),
    "maxima beside": table(
        np.hstack([LEVELS[:, :2], LEVELS + 9, LEVELS]),
        names=["LAeq", "L50", *(f"{kind} {hz}" for kind in ("LZFmax", "LZeq") for hz in NAMES)],
    ),
    "headings above": ",,LAFmax" + "," * 28 + "LZeq\n"
    + table(np.hstack([LEVELS + 9, LEVELS]), names=NAMES * 2),
    "a broadband level above": f"LAeq,55.1\n{CLEAN}",
}  # fmt: skip


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_every_form_gives_the_same_seconds(tmp_path, text):
    times, time_s, levels, _ = read(save(tmp_path, text))
    assert (times, time_s) == (stamps(12), list(range(12)))
    assert levels == pytest.approx(LEVELS, abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        table(form="%H:%M:%S", head="Time"),
        table(form=lambda t: str((t - START).seconds), head="time_s"),
        table(form=lambda t: str((t - START).seconds * 1000), head="Time (ms)"),
    ],
)
def test_a_log_without_dates_still_counts_its_seconds(tmp_path, text):
    assert read(save(tmp_path, text))[1] == list(range(12))


@pytest.mark.parametrize("form", ["%Y-%m-%d,%H:%M:%S.%f", "%Y-%m-%d,%H:%M:%S"])
@pytest.mark.parametrize("rows", [2, 4, 10])
def test_fast_rows_are_averaged_by_energy(tmp_path, monkeypatch, form, rows):
    monkeypatch.setattr(meter, "ROWS", 13)  # so that seconds straddle the batches
    levels = np.full((3 * rows, 28), 30.0)
    levels[::rows] = 80
    text = table(levels, stamps(3 * rows, step=1 / rows), form)
    times, _, found, _ = read(save(tmp_path, text))
    assert times == stamps(3)
    assert found == pytest.approx(np.full((3, 28), 80 - 10 * np.log10(rows)), abs=0.01)


@pytest.mark.parametrize(
    ("text", "letter"),
    [
        (xl2("LAeq"), "A"),
        (table(names=[f"LAeq {name}" for name in NAMES]), "A"),
        (table(names=[f"{name} dB(C)" for name in NAMES]), "C"),
        (f"A-weighted third-octave levels\n{CLEAN}", "A"),
        ("".join([LINES[0], ",", ",dBA" * 28, "\n", *LINES[1:]]), "A"),
    ],
)
def test_a_weighting_is_taken_off_and_named(tmp_path, text, letter):
    _, _, levels, notes = read(save(tmp_path, text))
    assert levels == pytest.approx(LEVELS - bands.weighting(letter), abs=1e-4)
    assert f"{letter}-weighted" in notes


AMBIGUOUS = table(times=stamps(12, datetime(2024, 3, 4, 12)), form="%d/%m/%Y,%H:%M:%S")
REFUSED = [
    ("octave bands only", table(LEVELS[:, 1::3], names=NAMES[1::3])),
    ("no column for 630 Hz", table(np.delete(LEVELS, 14, 1), names=NAMES[:14] + NAMES[15:])),
    ("line 2: no level at 25 Hz", re.sub(r"(:\d\d),[\d.]+", r"\1,", CLEAN)),
    ("two columns", table(np.hstack([LEVELS, LEVELS]), names=NAMES * 2)),
    ("60 s apart", table(times=stamps(12, step=60))),
    ("no seconds", table(form="%Y-%m-%d,%H:%M")),
    ("no column holds a time", table(form="x", head="Place")),
    ("more cells than the header", LINES[0] + "".join(LINES[1:]).replace(".", ",")),
    ("--dates dmy or --dates mdy", AMBIGUOUS),
    ("--weighting", f"Weighting: A\n{CLEAN}"),
    ("no header row", "".join(LINES[1:])),
    ("no header row", ""),
    ("no levels", LINES[0]),
]


@pytest.mark.parametrize(("cause", "text"), REFUSED, ids=[cause for cause, _ in REFUSED])
def test_what_cannot_be_read_is_named(tmp_path, cause, text):
    with pytest.raises(InputError, match=f"log.csv.*{cause}"):
        read(save(tmp_path, text))


def test_a_date_is_settled_by_the_user_or_by_the_next_day(tmp_path):
    path = save(tmp_path, AMBIGUOUS)
    assert read(path, dates="mdy")[0][0] == datetime(2024, 4, 3, 12)
    save(tmp_path, AMBIGUOUS.replace("04/03", "05/03"), "next.csv")
    assert read(tmp_path)[0][0] == datetime(2024, 3, 4, 12)


@pytest.mark.parametrize("cell", ["", "nan", "inf", "-999", "#N/A", "-.-", "1|2"])
def test_a_bad_cell_becomes_a_named_gap(tmp_path, cell):
    cells = LINES[4].split(",")
    text = "".join([*LINES[:4], ",".join([*cells[:5], cell, *cells[6:]]), *LINES[5:]])
    _, time_s, levels, notes = read(save(tmp_path, text))
    assert time_s == [0, 1, 2, *range(4, 12)]
    assert levels == pytest.approx(np.delete(LEVELS, 3, 0), abs=1e-4)
    assert re.search("line 5: .* at 50 Hz", notes) and "gaps: 1, of 1 s" in notes


@pytest.mark.parametrize("form", ["%d/%m/%Y,%H:%M:%S", "%Y-%m-%d,%H:%M:%S%z"])
@pytest.mark.parametrize("change", [datetime(2024, 3, 31, 1), datetime(2024, 10, 27, 1)])
def test_a_week_in_many_files(tmp_path, change, form):
    """Two minutes around each midnight, and two hours in which the clocks change."""
    zone, change = ZoneInfo("Europe/Brussels"), change.replace(tzinfo=UTC)
    midnight = change.astimezone(zone).replace(hour=0)
    nights = [(midnight + timedelta(day, -60)).astimezone(UTC) for day in range(-3, 4)]
    hours = stamps(7300, change - timedelta(seconds=3650))
    true = sorted({*hours, *(time for night in nights for time in stamps(120, night))})
    del true[30:40]
    levels = np.random.default_rng(0).uniform(20, 80, (len(true), 28)).round(1)
    local = [time.astimezone(zone) for time in true]
    cuts = [0, 100, 200, 400, 2000, 3000, 5000, 6000, 7900, 8000, len(true)]
    spans = [slice(max(a - 15, 0), b) for a, b in pairwise(cuts)]
    for n, span in enumerate(spans):
        save(tmp_path, table(levels[span], local[span], form), f"{n * 7 % 10}.csv")

    times, time_s, found, notes = read(tmp_path, timezone=zone.key)
    row = {levels[n].astype(np.float32).tobytes(): n for n in range(len(true))}
    order = [row[second.round(1).tobytes()] for second in found]
    assert sorted(order) == list(range(len(true)))
    assert times == [local[n].replace(tzinfo=None) for n in order]
    for n, since in zip(order, time_s, strict=True):
        starts = [true[span.start] for span in spans if span.start <= n < span.stop]
        assert true[n] - timedelta(seconds=since) in starts
    assert "15 s overlap" in notes and "gaps" in notes


@pytest.mark.parametrize("text", [NOISECAPTURE, table(form="%Y-%m-%dT%H:%M:%SZ", head="Time")])
def test_times_in_utc_are_put_in_the_time_zone_and_local_ones_are_left(tmp_path, text):
    assert read(save(tmp_path, text), timezone="Asia/Kolkata")[0] == stamps(
        12, START + timedelta(hours=5.5)
    )
    assert read(save(tmp_path, CLEAN), timezone="Asia/Kolkata")[0] == stamps(12)


@pytest.mark.parametrize(
    ("last", "minutes", "zone", "apart", "note"),
    [
        ("2024-03-31 01:59:59", 60, "Europe/Paris", 1, "daylight saving sets"),
        ("2024-03-31 01:59:59", 60, "America/Denver", 3601, "gaps: 1"),
        ("2024-03-31 01:59:59", 60, None, 3601, "--timezone"),
        ("2024-10-27 02:59:59", -60, None, 1, "daylight saving sets"),
        ("2024-04-07 01:59:59", -30, "Australia/Lord_Howe", 1, "daylight saving sets"),
    ],
)
def test_a_step_of_the_clock(tmp_path, last, minutes, zone, apart, note):
    before = datetime.fromisoformat(last)
    times = [*stamps(6, before, -1)[::-1], *stamps(7, before + timedelta(minutes=minutes))[1:]]
    found, time_s, _, notes = read(save(tmp_path, table(times=times)), timezone=zone)
    assert (found, time_s[6] - time_s[5]) == (times, apart) and note in notes


@pytest.mark.parametrize("zone", ["Paris", "Europe", "", "../UTC"])
def test_a_wrong_time_zone_is_named(tmp_path, zone):
    with pytest.raises(InputError, match="is not a time zone"):
        read(save(tmp_path, CLEAN), timezone=zone)


def test_an_audiomoths_hexadecimal_name_is_utc(tmp_path):
    soundfile.write(tmp_path / "64B654D0.WAV", np.ones(8000), 8000)
    assert read(tmp_path, timezone="Europe/Paris")[0] == [datetime(2023, 7, 18, 11, 1, 4)]


@settings(max_examples=150)
@given(
    st.sampled_from([CLEAN, EUROPEAN, SAME["xl2"], SAME["serial"], SAME["month's name"]]),
    st.lists(st.tuples(st.integers(0, 700), st.integers(0, 9), st.text('0918e,;.:/"\n\0 -k'))),
)
def test_a_damaged_log_is_read_or_refused(tmp_path_factory, text, edits):
    for at, length, new in edits:
        text = text[:at] + new + text[at + length :]
    try:
        levels = read(save(tmp_path_factory.getbasetemp(), text))[2]
    except InputError as error:
        assert "log.csv" in str(error)
    else:
        assert np.isfinite(levels).all()
