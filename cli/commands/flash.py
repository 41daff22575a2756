import shlex
from typing import Any

import click
from click.core import ParameterSource

from pulsear.cli.device_options import build_options
from pulsear.cli.device_text import describe_alerts
from pulsear.cli.options import format_option
from pulsear.cli.output import print_json


@click.command("flash")
@build_options
@click.option("--model-only", is_flag=True, help="Keep the bitstream that is on the board.")
@click.option("--programmer", type=click.Choice(["openFPGALoader", "iceprog"]))
@click.option(
    "--unprotect", is_flag=True, help="Lift the flash's write protection; a bootloader is lost."
)
@click.option("--dry-run", is_flag=True, help="Print the commands, and run none.")
@format_option()
@click.pass_context
def command(context: click.Context, /, style: str, **options: Any) -> None:
    """Write the last build to a board's flash.

    Options change that build, and it keeps its other choices. With no build, one is made.
    """
    from pulsear.api.flashing import prepare

    given = {
        name: value
        for name, value in options.items()
        if context.get_parameter_source(name) is not ParameterSource.DEFAULT
    }
    job, dry_run = prepare(**given), options["dry_run"]
    if not dry_run:
        job.run()
    if style == "json":
        alerts = job.report["alerts"]
        print_json({"commands": job.commands, "written": not dry_run, "alerts": alerts})
        return
    for line in describe_alerts(job.report["alerts"]):
        click.echo(line, err=dry_run)  # a dry run's output is the commands alone
    if dry_run:
        click.echo("\n".join(map(shlex.join, job.commands)))
    else:
        click.echo("Written and read back. The green LED blinks once the board is listening.")
