"""Events and the key `alert`, from the decisions of any number of groups."""

import csv
import json
from itertools import groupby
from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from pulsear import api
from pulsear.host.approach import figures
from pulsear.host.approach.alerts import Event, Pin, Tracker

CLASSES = [(source, motion) for source in "abc" for motion in ("approaching", "receding")]


def tracker_of(groups):
    """With a tick of one second."""
    design = SimpleNamespace(events=SimpleNamespace(groups=groups), tick_samples=1)
    return Tracker(SimpleNamespace(design=design, sample_rate=1, classes=CLASSES))


@given(st.integers(1, 3), st.data())
def test_each_group_has_its_own_events_however_the_ticks_arrive(groups, data):
    one_tick = st.tuples(*(st.sampled_from([0, 2 * n + 1, 2 * n + 2]) for n in range(groups)))
    ticks = np.array(data.draw(st.lists(one_tick, max_size=12)), np.uint8).reshape(-1, groups)
    wanted = []
    for column in ticks.T.tolist():
        start = 1
        for number, run in groupby(column):
            end = start + len(list(run))
            if number and start < len(ticks):
                wanted.append(Event(start, min(end, len(ticks)), *CLASSES[number - 1]))
            start = end
    tracker, cuts = tracker_of(groups), sorted(data.draw(st.lists(st.integers(0, 12), max_size=3)))
    found = [event for part in np.split(ticks, cuts) for event in tracker.feed(part.ravel())]
    assert sorted(found + tracker.open()) == sorted(wanted)


def test_starts_and_ends_come_in_order_of_time():
    changes = tracker_of(2).changes(np.array([1, 0, 1, 3, 2, 3, 2, 0]))
    assert [(e.start_s if starts else e.end_s, e.source, starts) for e, starts in changes] == [
        (1, "a", True),
        (2, "b", True),
        (3, "a", False),
        (3, "a", True),
        (4, "b", False),
    ]


def test_an_event_that_starts_on_the_last_tick_is_left_out():
    tracker = tracker_of(1)
    assert tracker.feed(np.array([0, 0, 1])) + tracker.open() == []


def test_the_plot_gives_overlapping_events_a_lane_each_and_the_pin_its_own():
    model = api.load_model("street")
    summary = figures.Summary(model, [np.zeros(model.sample_rate, np.int16)])
    summary.events = [Event(0, 0.75, "siren", "steady"), Event(0.25, 1, "vehicle", "receding")]
    lanes = figures.draw(summary, "", Pin.of(model.classes)).axes[-1]
    names = [label.get_text() for label in lanes.get_yticklabels()]
    bars = [path.get_extents() for bars in lanes.collections for path in bars.get_paths()]
    assert {(names[round(bar.intervaly.mean())], bar.x0, bar.x1) for bar in bars} == {
        ("siren", 0, 0.75),
        ("vehicle", 0.25, 1),
        ("alert pin", 0, 0.75),
    }


def test_every_form_of_detect_says_what_alerts(pulsear, labelled, tmp_path):
    car = labelled.parent / "vehicle/0.wav"
    for chosen, motion in (([], "approaching"), (["receding"], "receding")):
        rows, options = api.detect(car, alert=chosen), [f"--alert={name}" for name in chosen]
        wanted = [row["motion"] == motion for row in rows]
        assert [row["alert"] for row in rows] == wanted and {*wanted} == {True, False}
        assert [row for row in api.listen(car, alert=chosen) if row["end_s"]] == rows
        table, commas, document = (
            pulsear("detect", car, *options, "--format", style)[1]
            for style in ("table", "csv", "json")
        )
        assert [line.split()[-1] == "yes" for line in table.splitlines()[2:]] == wanted
        assert [json.loads(row["alert"]) for row in csv.DictReader(commas.splitlines())] == wanted
        assert json.loads(document) == rows
    assert api.plot(car, tmp_path / "a.png", alert=chosen) == rows
    assert pulsear("detect", car, "--alert=bus")[0] == 2
