"""Options that the commands for boards share."""

import click

from pulsear.cli.options import core_options, together

# The arguments of `api.build`.
build_options = together(
    click.option(
        "--board",
        default="icebreaker",
        show_default=True,
        help="icebreaker, upduino_v3, ulx3s (12F; or ulx3s_25f, _45f, _85f) or module:Class.",
    ),
    core_options,
    click.option("--out", metavar="DIR", help="Where the files go.  [default: build/BOARD]"),
    click.option(
        "--microphone", type=click.Choice(["i2s", "pdm"]), default="i2s", show_default=True
    ),
    click.option(
        "--alert",
        multiple=True,
        metavar="CLASS",
        help="A source, motion or SOURCE:MOTION for the alert pin.  [default: approaching]",
    ),
    click.option("--seed", type=click.IntRange(1, 1 << 30), default=1, help="Of the placer."),
)
port_options = together(
    click.option(
        "--port",
        required=True,
        help="A serial port, such as /dev/ttyUSB1, or sim for a simulation.",
    ),
    click.option("--play", metavar="AUDIO", help="With --port sim: what its microphone hears."),
    click.option(
        "--seconds", type=click.FloatRange(0, 1e9, min_open=True), help="Stop after this long."
    ),
)
