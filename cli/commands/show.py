import json
from typing import Any

import click

from pulsear import api
from pulsear.cli.options import format_option, settings_options
from pulsear.cli.output import print_json, print_table


@click.command("show")
@click.argument("model", default="street")
@settings_options
@format_option()
def command(style: str, **options: Any) -> None:
    """List a model's parameters, and what changing each one requires.

    MODEL is street, paper, or the file of a detector or a soundscape map.
    """
    about = api.describe(**options)
    if style == "json":
        print_json(about)
        return
    rows = (
        (row["name"], json.dumps(row["value"]), ", ".join(row["requires"]), row["meaning"])
        for row in about["parameters"]
    )
    print_table(["parameter", "value", "a change requires", "meaning"], rows)
    click.echo()
    for name, value in about.items():
        if name != "parameters":
            shown = ", ".join(value) if isinstance(value, list) else value
            click.echo(f"{name.replace('_', ' ')}: {shown}")
