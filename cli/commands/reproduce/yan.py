from typing import Any

import click

from pulsear import api
from pulsear.cli.commands.reproduce import out_option, save_claims
from pulsear.cli.options import format_option
from pulsear.cli.output import print_claims


@click.command("yan")
@click.option(
    "--recordings",
    metavar="DIR",
    help="Use real sounds: speech_music/ and notes/, each with train.csv and test.csv.",
)
@click.option("--melodies", default=100, show_default=True, help="Piano tunes to learn from.")
@click.option("--seed", default=0, show_default=True)
@out_option
@format_option()
def command(style: str, **options: Any) -> None:
    """A piano-trained recogniser on piano, violin and oboe, and speech against music."""
    claims = api.music.reproduce_yan(**options)
    save_claims(claims, options["out"])
    print_claims(claims, style)
