from typing import Any

import click

from pulsear import api
from pulsear.cli.options import format_option, settings_options
from pulsear.cli.output import print_claims


@click.command("oldoni")
@click.option("--traffic", metavar="DIR", help="Recordings or logs of the new place, T.")
@click.option("--park", "--forest", metavar="DIR", help="Those of the old place, P.")
@click.option(
    "--out", default="build/oldoni", show_default=True, metavar="DIR", help="For the figures."
)
@click.option("--seconds", default=86_400, show_default=True, help="Of each made-up place.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@settings_options
@format_option()
def command(style: str, **options: Any) -> None:
    """Table 1 and figures 1 to 3: a map of a park learns a street, and LEGION groups its nodes."""
    print_claims(api.soundscape.reproduce_oldoni(**options), style)
