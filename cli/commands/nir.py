import click

from pulsear import api
from pulsear.cli.options import format_option
from pulsear.cli.output import print_json


@click.command("nir")
@click.argument("model", default="street")
@click.option("--out", required=True, metavar="NET.nir", help="The graph to write.")
@format_option()
def command(model: str, out: str, style: str) -> None:
    """Write a model's layers as NIR, for other frameworks and chips.

    MODEL is street, or the file of a detector or an imported network.
    """
    graph = api.network.to_nir(model, out)
    result = {"file": out, "nodes": len(graph.nodes), "dt": graph.metadata["dt"]}
    if style == "json":
        print_json(result)
    else:
        click.echo("{file}: {nodes} nodes, for a step of {dt:g} s".format(**result))
