"""`--alert`, which means the same for every command that drives or scores the pin."""

import click

alert_option = click.option(
    "--alert",
    multiple=True,
    metavar="CLASS",
    help="A source, motion or SOURCE:MOTION that raises the alert pin."
    "  [default: an approaching vehicle, and any other sound that is not receding]",
)
