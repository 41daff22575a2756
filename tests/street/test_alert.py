"""The one rule of the alert pin."""

import pytest

from pulsear import api
from pulsear.golden.approach.alert import alerting, describe
from pulsear.golden.errors import InputError

MOTIONS = "approaching", "receding", "steady"
CLASSES = [(source, motion) for source in ("siren", "vehicle", "bell") for motion in MOTIONS]


def test_by_default_all_but_receding_sounds_and_steady_vehicles_alert():
    assert describe([*CLASSES, ("horn", "steady")]) == [
        "siren approaching or steady",
        "vehicle approaching",
        "bell approaching or steady",
        "horn steady",
    ]


def test_the_papers_sources_alert_while_they_approach():
    classes = api.load_model("paper").classes
    assert alerting(classes) == tuple(motion == "approaching" for _, motion in classes)


@pytest.mark.parametrize(
    ("chosen", "raised"),
    [
        (["approaching"], [0, 3, 6]),
        (["Siren"], [0, 1, 2]),
        ("bell", [6, 7, 8]),
        (["vehicle:steady", "receding"], [1, 4, 5, 7]),
    ],
)
def test_chosen_names_replace_the_default(chosen, raised):
    assert alerting(CLASSES, chosen) == tuple(n in raised for n in range(len(CLASSES)))


def test_a_name_that_the_model_lacks_is_refused():
    with pytest.raises(InputError, match="--alert bus: choose from approaching, bell,"):
        alerting(CLASSES, ["siren", "bus"])
