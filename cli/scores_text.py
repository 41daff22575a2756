"""A model's scores, as tables."""

from collections.abc import Mapping
from typing import Any

import click

from pulsear.cli.output import print_table

TITLES = {
    "warned": "Warned",
    "wrong_way": "Wrong way",
    "sirens_found": "Sirens found",
    "wrong_source": "Wrong source",
    "false_alerts": "False alerts",
    "any_false_event": "Any false event",
}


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
    if whole := report["siren_s"]:
        high = report["siren_alert_s"]
        rows.append(
            ("Siren time alerted", f"{high / whole:.1%}", "", f"{high:.0f} of {whole:.0f} s")
        )
    if "alerts_for" in report:
        click.echo(f"The pin rises for: {'; '.join(report['alerts_for']) or 'nothing'}.\n")
    print_table(["Score", "Value", "95% interval", "Count"], rows)
    if unknown := report["unknown_labels"]:
        click.echo(
            f"\nThe model has no source called {', '.join(unknown)}."
            " Alerts during such a label count as neither found nor false."
        )
    confusion = report["confusion"]
    click.echo()
    print_table(
        ["Label", *next(iter(confusion.values()), ())],
        ([label, *counts.values()] for label, counts in confusion.items()),
        "Clips, by the source reported longest",
    )
    if report["missed"]:
        click.echo()
        header = ["File", "Closest (s)", "Label", "After the last pass (s)", "Reported instead"]
        print_table(header, (list(row.values()) for row in report["missed"]), "Missed passes")
    if report["worst"]:
        click.echo()
        worst = (list(row.values()) for row in report["worst"])
        print_table(["File", "From (s)", "Label", "Fault"], worst, "Worst clips")
