from typing import Any

import click

from pulsear import api
from pulsear.cli.device_options import build_options
from pulsear.cli.device_text import describe_alerts
from pulsear.cli.options import format_option
from pulsear.cli.output import print_json, print_table


@click.command("build")
@build_options
@format_option()
def command(style: str, **options: Any) -> None:
    """Make a bitstream and a flash image for a board."""
    report = api.build(**options)
    if style == "json":
        print_json(report)
        return
    kinds = list(report["available"])
    print_table(
        ["block", *(kind.replace("_", " ") for kind in kinds), "clocks"],
        [
            *(list(block.values()) for block in report["blocks"]),
            ["total", *(report[kind] for kind in kinds), report["cycles_per_sample"]],
            ["the chip has", *report["available"].values(), None],
        ],
    )
    click.echo(
        f"\nTiming closes at {report['fmax_mhz']:.1f} MHz; the clock is {report['clock_mhz']:.0f}."
    )
    if "latency_ms" in report:
        click.echo(
            f"It decides every {report['tick_ms']:.0f} ms, and alerts once a class has won for"
            f" {report['latency_ms']:.0f} ms."
        )
    for line in describe_alerts(report["alerts"]):
        click.echo(line)
    click.echo(f"Bitstream: {report['bitstream']}")
    click.echo(f"Model: {report['image']}, for flash offset {report['image_offset']:#x}")
