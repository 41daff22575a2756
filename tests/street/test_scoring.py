import json
from pathlib import Path

import pytest

from pulsear.host.approach import scoring
from pulsear.host.approach.alerts import Event
from pulsear.host.approach.labels import Clip
from pulsear.host.approach.scoring import Outcome


def outcome(source, seconds, *events, **fields):
    return Outcome.of(
        Clip(Path(source), source, "", **fields), seconds, [Event(*e) for e in events]
    )


@pytest.mark.parametrize(
    ("start", "end", "motion", "warning", "wrong_way"),
    [
        (1.0, 4.0, "approaching", 2.0, False),
        (2.5, 4.1, "approaching", 0.5, True),
        (2.6, 3.0, "approaching", None, False),
        (6.0, 7.0, "approaching", None, False),
        (1.0, 5.0, "steady", None, False),
    ],
)
def test_a_pass_is_judged_around_its_closest_point(start, end, motion, warning, wrong_way):
    judged = outcome("vehicle", 8, (start, end, "vehicle", motion), closest_s=3)
    assert (judged.warning, judged.wrong_way) == (warning, wrong_way)


def test_false_alerts_count_windows_and_disturbances():
    events = [
        (4, 6, "siren", "steady"),
        (6, 7, "siren", "receding"),
        (11, 12, "vehicle", "steady"),
        (20.5, 21, "vehicle", "approaching"),
    ]
    scores = scoring.scores([outcome("other", 21, *events), outcome("other", 1)])
    assert (scores["false_alerts"]["count"], scores["false_alerts"]["of"]) == (3, 5)
    assert scores["any_false_event"]["count"] == 4
    assert scores["false_alerts_per_hour"] == pytest.approx(2 * 3600 / 22)
    assert scores["warned"]["share"] is None


def test_an_event_that_outlasts_its_label_is_no_false_alert():
    clips = [Clip(Path(), "siren", "", end_s=10), Clip(Path(), "other", "", start_s=10)]
    assert Outcome.of(clips[1], 20, [Event(8, 10.3, "siren", "steady")], beside=clips).events == []


def test_the_interval_is_wilsons():
    share = scoring.share([True] * 81 + [False] * 182)  # Newcombe (1998), table I
    assert (share["low"], share["high"]) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_the_report_shows_confusions_and_the_worst_first():
    report = scoring.report(
        [
            outcome("other", 5, (1, 2, "siren", "steady")),
            outcome("siren", 5, (0, 3, "vehicle", "steady")),
            outcome("siren", 5, (0, 1, "vehicle", "steady"), (1, 5, "siren", "steady")),
        ]
    )
    assert report["confusion"]["siren"] == {"siren": 1, "vehicle": 1, "no event": 0}
    assert [row["fault"] for row in report["worst"]] == ["not found", "false alert for 1.0 s"]


def test_evaluate_prints_the_scores_and_plots_the_trade_off(pulsear, labelled, tmp_path):
    code, out, _ = pulsear("evaluate", labelled, "--plot", tmp_path / "a.png", "--format", "json")
    report = json.loads(out)
    assert code == 0 and (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert [report[name]["count"] for name in scoring.SCORES] == [2, 0, 2, 0]
    warnings = [row["median_warning_s"] or 0 for row in report["trade_off"]]
    assert warnings[0] < report["median_warning_s"] < warnings[-1]
    assert "2 of 2" in pulsear("evaluate", labelled)[1]


def test_a_label_past_the_end_of_its_file_is_refused(pulsear, labelled, tmp_path):
    (tmp_path / "ms.csv").write_text(
        f"file,source,closest_s\n{labelled.parent}/vehicle/0.wav,car,3500"
    )
    code, _, err = pulsear("evaluate", tmp_path / "ms.csv")
    assert code == 2 and "label at 3500 s, but ends at 6.0 s" in err
