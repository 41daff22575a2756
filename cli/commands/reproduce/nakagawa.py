from typing import Any

import click

from pulsear import api
from pulsear.cli.commands.reproduce import out_option, save_claims
from pulsear.cli.options import format_option
from pulsear.cli.output import print_json, print_table


@click.command("nakagawa")
@click.option("--trials", default=30, show_default=True, help="For each point; the paper has 1000.")
@out_option
@click.option("--plot", metavar="FILE", help="Also draw the figures in this file.")
@click.option("--seed", default=0, show_default=True)
@format_option()
def command(style: str, **options: Any) -> None:
    """Figures 1 to 3: how many patterns the entropy memory recalls, and from how far."""
    claims = api.memory.reproduce_nakagawa(**options)
    save_claims(claims, options["out"])
    if style == "json":
        print_json(claims)
    else:  # capacities differ in their fourth place
        rows = (
            (row["claim"], row["paper"] and str(row["paper"]), f"{row['measured']:.4f}")
            for row in claims
        )
        print_table(["claim", "paper", "measured"], rows)
    if options["plot"]:
        click.echo(f"Drew {options['plot']}", err=True)
