import click

from pulsear import api
from pulsear.cli.options import channel_option, format_option
from pulsear.cli.output import BadFiles, print_rows


@click.command("kind")
@click.argument("files", metavar="AUDIO...", nargs=-1, required=True)
@click.option("--model", metavar="FILE", help="A model from `pulsear music train`.")
@click.option("--entropy", is_flag=True, help="Judge by the paper's two features alone.")
@channel_option
@format_option()
def command(
    files: tuple[str, ...], model: str | None, entropy: bool, channel: int | None, style: str
) -> None:
    """Tell speech, music and other sounds apart."""
    rows = api.music.kind(files, model, entropy, bad := BadFiles(), channel=channel)
    bad.exit_if(not rows)
    print_rows(rows, style)
    bad.exit_if()
