import sys

import click

from pulsear import api
from pulsear.cli.options import format_option
from pulsear.cli.output import print_events, print_json


@click.command("demo")
@click.option("--out", metavar="DIR", default="build/demo", show_default=True)
@click.option("--seconds-verified", type=click.FloatRange(0.1, 60), default=4, show_default=True)
@format_option()
def command(out: str, seconds_verified: float, style: str) -> None:
    """Hear a generated street, and check the simulated gateware on it."""
    report = api.demo(out, seconds_verified)
    if style == "json":
        print_json(report)
    else:
        click.echo(f"{report['scene']}\n")
        print_events(report["events"])
        click.echo(
            f"\nSimulated gateware against the golden model, first {seconds_verified:g} s:"
            f" {report['mismatches']:,} mismatches in {report['compared']:,} values."
            f"\nPicture: {report['plot']}"
        )
    if report["mismatches"]:
        sys.exit(1)
