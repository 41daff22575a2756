import json
from typing import Any

import click

from pulsear import api
from pulsear.cli.commands.soundscape.train import input_options
from pulsear.cli.options import format_option
from pulsear.cli.output import BadFiles, print_table

SHOWN_EVENTS = 20
PLACE = "clock", "file", "time_s"


class JsonList:
    """One document, printed as its rows come."""

    def __init__(self) -> None:
        self.before = "[\n"

    def __call__(self, rows: list[dict[str, Any]]) -> None:
        click.echo(self.before + ",\n".join(map(json.dumps, rows)), nl=False)
        self.before = ",\n"


def print_csv(summary: dict[str, Any]) -> None:
    from pulsear.golden.soundscape.bands import NOMINAL
    from pulsear.host.sheets import csv_line

    keys = "rank", *PLACE, "duration_s", "share", "distance", "unit", "laeq", "peak_hz"
    click.echo(csv_line(["kind", *keys, *(f"{hz:g} Hz" for hz in NOMINAL)]))
    for kind, key in ("rare", "events"), ("unusual", "unusual"), ("typical", "typical"):
        for row in summary[key]:
            click.echo(csv_line([kind, *map(row.get, keys), *row["spectrum"]]))


def print_summary(summary: dict[str, Any]) -> None:
    seconds, rare, count = summary["seconds"], summary["rare"], summary["event_count"]
    click.echo(f"{rare:,} of {seconds:,} s are rare ({rare / seconds:.1%}). Events: {count:,}.")
    more = f": the first {SHOWN_EVENTS}; --format csv has more" * (count > SHOWN_EVENTS)
    for title, rows, keys in (
        ("Typical sounds, and an example of each", summary["typical"], ["share"]),
        (f"Rare events{more}", summary["events"][:SHOWN_EVENTS], ["duration_s", "distance"]),
        ("The most unusual moments that are not rare", summary["unusual"], ["distance"]),
    ):
        if rows:
            keys = ["rank", *keys, "laeq", "peak_hz", *PLACE]
            click.echo()
            print_table(keys, ([row[key] for key in keys] for row in rows), title)


@click.command("analyse")
@input_options
@click.option("--model", required=True, metavar="FILE", help="A map from `soundscape train`.")
@click.option("--report", metavar="FILE", help="Also write the summary as one HTML file.")
@click.option(
    "--threshold", type=float, help="The distance beyond which it is rare.  [default: the map's]"
)
@format_option("csv")
def command(files: tuple[str, ...], model: str, style: str, **options: Any) -> None:
    """Summarise typical sounds, and rank the rare ones.

    INPUT is a sound file, a sound level meter's third-octave log, or a folder of them. The table
    and the CSV are the summary; the JSON has an entry for every second.
    """
    bad, each = BadFiles(), JsonList() if style == "json" else None
    summary = api.soundscape.analyse(files, model, on_seconds=each, on_error=bad, **options)
    if each:
        click.echo("\n]")
    else:
        (print_csv if style == "csv" else print_summary)(summary)
    bad.exit_if()
