from typing import Any

import click

from pulsear import api
from pulsear.cli.options import channel_option, dask_option, format_option, settings_options
from pulsear.cli.output import print_rows


@click.command("sweep")
@click.argument("labels", required=False)
@click.option("--grid", multiple=True, metavar="NAME=[VALUES]", help="Values to try.")
@click.option("--out", metavar="CSV", required=True, help="Results; a rerun resumes from them.")
@click.option("--model", help="street (with LABELS), paper (without) or a model file.")
@click.option("--seeds", type=click.IntRange(1), default=1, show_default=True)
@click.option("--plot", metavar="FILE", help="Draw each score against each parameter.")
@channel_option
@settings_options
@dask_option
@format_option()
def command(style: str, **options: Any) -> None:
    """Score a grid of parameters and seeds.

    With LABELS each run is scored on them; without, it is the paper's experiment.
    """
    print_rows(api.sweep(**options), style)
