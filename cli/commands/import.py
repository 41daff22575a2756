from typing import Any

import click

from pulsear import api
from pulsear.cli.options import channel_option, format_option, settings_options
from pulsear.cli.output import print_json, print_table

COLUMNS = {
    "node": "{}",
    "neurons": "{:,}",
    "weight_bits": "{}",
    "range": "±{:.3g}",
    "error": "{:.2%}",
    "cosine": "{:.4f}",
    "same_winner": "{:.0%}",
    "saturated": "{:.2%}",
}


@click.command("import")
@click.argument("graph", metavar="NET.nir")
@click.argument("samples", metavar="[SAMPLE]...", nargs=-1)
@click.option("--dt", type=float, required=True, metavar="SECONDS", help="The graph's time step.")
@click.option("--out", required=True, metavar="FILE", help="The model to write.")
@click.option(
    "--reset",
    type=click.Choice(["zero", "subtract"]),
    help="What firing does to a potential.  [default: zero, or the framework's with --like]",
)
@click.option(
    "--like",
    type=click.Choice(["nir", "snntorch", "sinabs"]),
    help="Fire and reset as this does by default.  [default: nir; sinabs for IF that subtracts]",
)
@click.option("--floor/--no-floor", default=True, help="Sinabs' min_v_mem: -threshold, or None.")
@click.option("--ear", is_flag=True, help="Listen to the microphone, not to the host.")
@click.option("--labels", metavar="A,B,...", default="", help="A name for each output.")
@settings_options
@channel_option
@format_option()
def command(labels: str, style: str, **options: Any) -> None:
    """Turn a spiking network in NIR into a model.

    Each SAMPLE is a typical input: an NPY of steps by inputs, or with --ear a sound. Scales are
    chosen on them, and each layer in fixed point is compared with floating point.
    """
    names = [label.strip() for label in labels.split(",")] if labels else []
    _, report = api.network.import_nir(labels=names, **options)
    if style == "json":
        print_json(report)
        return
    print_table(
        [name.replace("_", " ") for name in COLUMNS],
        ([form.format(row[name]) for name, form in COLUMNS.items()] for row in report["layers"]),
    )
    inputs = "your samples" if report["samples"] else "random inputs; name your own after the file"
    click.echo(
        f"\nFixed point against floating point, on {inputs}.\n"
        f"Neurons fire like {report['like']}, and reset by {report['reset']}.\n"
        f"It takes {report['weight_bytes']:,} bytes of weights, {report['state_bytes']:,} of state,"
        f" and at most {report['most_clocks_per_step']:,} clocks a step.\n"
        f"Model: {report['model']}"
    )
