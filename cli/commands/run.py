from typing import Any

import click

from pulsear import api
from pulsear.cli.options import channel_option, format_option
from pulsear.cli.output import BadFiles, print_json, print_rows


def _row(result: dict[str, Any]) -> dict[str, Any]:
    row = result | {"counts": " ".join(f"{count:g}" for count in result["counts"])}
    if "named" in result:
        row["named"] = ", ".join("{label} at {time_s:.2f} s".format(**x) for x in result["named"])
    return row


@click.command("run")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("--model", required=True, metavar="FILE", help="From `pulsear import`.")
@click.option("--rasters", "save_rasters", metavar="DIR", help="Save every layer's, as NAME.npz.")
@click.option("--plot", metavar="FILE", help="Draw one input's rasters, as PNG, SVG or PDF.")
@channel_option
@format_option()
def command(style: str, **options: Any) -> None:
    """Run an imported network, and count its outputs' pulses.

    An INPUT is an NPY of steps by inputs, or a sound if the network has an ear.
    """
    bad = BadFiles()
    results = api.network.run(on_error=bad, **options)
    bad.exit_if(not results)
    if style == "json":
        print_json(results)
    else:
        print_rows([_row(result) for result in results], style)
    bad.exit_if()
