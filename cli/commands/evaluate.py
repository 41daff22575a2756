"""`pulsear evaluate`."""

from collections.abc import Mapping
from typing import Any

import click

from pulsear import api
from pulsear.cli.options import format_option, model_options
from pulsear.cli.output import print_json, print_table

TITLES = {
    "warned": "Warned",
    "wrong_way": "Wrong way",
    "sirens_found": "Sirens found",
    "false_alerts": "False alerts",
    "any_false_event": "Any false event",
}

other_option = click.option(
    "--other",
    multiple=True,
    metavar="PATH",
    help="More sound that should raise no event: a file, a folder or a CSV.",
)


def print_report(report: Mapping[str, Any]) -> None:
    shares = {title: report[key] for key, title in TITLES.items()}
    shares |= {f"Found: {name}": s for name, s in report["found"].items() if name != "siren"}
    rows = [
        (
            title,
            f"{s['share']:.1%}",
            f"{s['low']:.1%} to {s['high']:.1%}",
            f"{s['count']} of {s['of']}",
        )
        for title, s in shares.items()
        if s["of"]
    ]
    for title, key, unit in (
        ("Median warning", "median_warning_s", " s"),
        ("False alerts an hour", "false_alerts_per_hour", ""),
    ):
        if report[key] is not None:
            rows.append((title, f"{report[key]:.1f}{unit}", "", ""))
    print_table(["Score", "Value", "95% interval", "Count"], rows)
    confusion = report["confusion"]
    click.echo()
    print_table(
        ["Label", *next(iter(confusion.values()), ())],
        ([label, *counts.values()] for label, counts in confusion.items()),
        "Clips, by the source reported longest",
    )
    if report["worst"]:
        click.echo()
        worst = (list(row.values()) for row in report["worst"])
        print_table(["File", "From (s)", "Label", "Fault"], worst, "Worst clips")


@click.command("evaluate")
@click.argument("labels", nargs=-1)
@other_option
@model_options
@click.option("--plot", metavar="FILE", help="Plot the scores at each sensitivity.")
@click.option("--worst", default=10, show_default=True, help="How many of the worst clips to list.")
@format_option()
def command(labels: tuple[str, ...], style: str, **options: Any) -> None:
    """Score a model on labelled sound.

    LABELS is a CSV with the columns file and source, a folder with a subfolder for each source, or
    a recording with its Audacity labels beside it.
    """
    report = api.evaluate(labels, **options)
    (print_json if style == "json" else print_report)(report)
