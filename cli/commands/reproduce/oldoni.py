from typing import Any

import click

from pulsear import api
from pulsear.cli.commands.reproduce import out_option, save_claims
from pulsear.cli.options import format_option, settings_options
from pulsear.cli.output import print_claims


@click.command("oldoni")
@click.option("--traffic", metavar="DIR", help="Recordings or logs of the new place, T.")
@click.option("--park", "--forest", metavar="DIR", help="Those of the old place, P.")
@out_option
@click.option("--seconds", default=86_400, show_default=True, help="Of each made-up place.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@settings_options
@format_option()
def command(style: str, **options: Any) -> None:
    """Table 1 and figures 1 to 3: a map of a park learns a street, and LEGION groups its nodes."""
    claims = api.soundscape.reproduce_oldoni(**options)
    save_claims(claims, options["out"])
    print_claims(claims, style)
