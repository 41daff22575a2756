from typing import Any

import click

from pulsear import api
from pulsear.cli.commands.reproduce import out_option, save_claims
from pulsear.cli.options import format_option, settings_options
from pulsear.cli.output import print_claims, print_table


@click.command("iwasa")
@click.option("--seeds", type=click.IntRange(1, 100), default=5, show_default=True)
@click.option(
    "--recordings",
    metavar="DIR",
    help="Also try real sounds: a file, or a folder of files, for each source.",
)
@click.option("--save", metavar="FILE", help="Instead, train and save a model like `paper`.")
@out_option
@settings_options
@format_option()
def command(
    seeds: int,
    recordings: str | None,
    save: str | None,
    out: str | None,
    style: str,
    **changes: Any,
) -> None:
    """Table 3 and figures 5 to 7: recognising three sources as they approach and move away."""
    if save:
        if out is not None:
            raise click.UsageError("--save only trains a model, so there is nothing for --out")
        api.train_paper(save, **changes)
        click.echo(f"Saved {save}", err=True)
        return
    claims = api.reproduce_iwasa(seeds, recordings, out=out, **changes)
    save_claims(claims, out)
    if style == "table":
        names, matrix = claims[0]["classes"], claims[0]["matrix"]
        short = [f"{name.split()[0]} {name.split()[1][0].upper()}" for name in names]
        rows = ([name, *row] for name, row in zip(names, matrix, strict=True))
        title = "Percent of firings on the training clips, after supervised fine-tuning"
        print_table(["input", *short], rows, title)
        click.echo()
    print_claims(claims, style)
