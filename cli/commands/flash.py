import shlex
from typing import Any

import click

from pulsear import api
from pulsear.cli.device_options import build_options
from pulsear.cli.options import format_option
from pulsear.cli.output import print_json


@click.command("flash")
@build_options
@click.option("--model-only", is_flag=True, help="Keep the bitstream that is on the board.")
@click.option("--programmer", type=click.Choice(["openFPGALoader", "iceprog"]))
@click.option("--dry-run", is_flag=True, help="Print the commands, and run none.")
@format_option()
def command(style: str, **options: Any) -> None:
    """Write the bitstream and the model to a board's flash."""
    commands = api.flash(**options)
    if style == "json":
        print_json({"commands": commands, "written": not options["dry_run"]})
    elif options["dry_run"]:
        click.echo("\n".join(map(shlex.join, commands)))
    else:
        click.echo("Written. The green LED blinks once the board is listening.")
