from typing import Any

import click

from pulsear import api
from pulsear.cli.options import channel_option, format_option, settings_options, together
from pulsear.cli.output import print_json, print_rows

# The inputs, and what they may leave in doubt.
input_options = together(
    click.argument("files", metavar="INPUT...", nargs=-1, required=True),
    click.option(
        "--calibration",
        type=float,
        metavar="DB",
        help="Added to levels in dBFS.  [default: the map's; else 100, or more if faint]",
    ),
    channel_option,
    click.option(
        "--weighting",
        type=click.Choice(["A", "C", "Z"], case_sensitive=False),
        help="Of the bands in logs.  [default: as each log says]",
    ),
    click.option(
        "--dates",
        type=click.Choice(["dmy", "mdy", "ymd"]),
        help="How to read a date such as 03/04/2024.",
    ),
    click.option(
        "--timezone",
        metavar="ZONE",
        help="Of the place, such as Europe/Paris: for daylight saving, and for times in UTC.",
    ),
)


@click.command("train")
@input_options
@click.option("--out", required=True, metavar="FILE", help="Where to save the map.")
@click.option("--from", "start", metavar="MAP", help="Update this map by dynamic learning.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@settings_options
@format_option()
def command(files: tuple[str, ...], out: str, style: str, **options: Any) -> None:
    """Learn a map of a place's usual sounds.

    INPUT is a sound file, a sound level meter's third-octave log, or a folder of them.
    """
    from pulsear.golden.soundscape import bands, som

    model, seconds = api.soundscape.train(files, out, **options)
    row = {
        "model": out,
        "seconds": seconds,
        "nodes": model.grid.nodes,
        "bands": bands.named(model.bands),
        "rare_above": round(float(som.distance(model.thresholds.rare)), 2),
    }
    if style == "json":
        print_json(row)
    else:
        print_rows([row], style)
