import json
from typing import Any

import click

from pulsear import api
from pulsear.cli.options import format_option, settings_options
from pulsear.cli.output import print_json, print_rows, print_table


@click.command("show")
@click.argument("model", default="street")
@settings_options
@format_option()
def command(style: str, **options: Any) -> None:
    """List a model's parameters, and what changing each one requires.

    MODEL is street, busy, paper, music, or a model file of any core.
    """
    about = api.describe(**options)
    if style == "json":
        print_json(about)
        return
    rows = [
        (row["name"], json.dumps(row["value"]), ", ".join(row["requires"]), row["meaning"])
        for row in about.pop("parameters")
    ]
    if rows:
        print_table(["parameter", "value", "a change requires", "meaning"], rows)
        click.echo()
    if "layers" in about:
        print_rows(about.pop("layers"), style)
        click.echo()
    for name, value in about.items():
        shown = ", ".join(map(str, value)) if isinstance(value, list) else value
        click.echo(f"{name.replace('_', ' ')}: {shown}")
