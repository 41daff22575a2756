"""Options that the commands for boards share."""

import click

from pulsear.cli.options import F, settings_options


def core_options(command: F) -> F:
    """`--model`, `--core`, `--set` and `--config`: the arguments of `api.cores.open_core`."""
    command = click.option("--core", default="approach", show_default=True)(
        settings_options(command)
    )
    return click.option("--model", help="street (the default), paper or a model file.")(command)


def build_options(command: F) -> F:
    """The arguments of `api.build`."""
    options = [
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
    ]
    for option in reversed(options):
        command = option(command)
    return command


def port_options(command: F) -> F:
    """`--port`, `--play` and `--seconds`."""
    command = click.option(
        "--seconds", type=click.FloatRange(0, 1e9, min_open=True), help="Stop after this long."
    )(command)
    command = click.option(
        "--play", metavar="AUDIO", help="With --port sim: what its microphone hears."
    )(command)
    return click.option(
        "--port",
        required=True,
        help="A serial port, such as /dev/ttyUSB1, or sim for a simulation.",
    )(command)
