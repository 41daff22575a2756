import click

from pulsear import api
from pulsear.cli.options import channel_option, format_option
from pulsear.cli.output import BadFiles, print_rows


@click.command("notes")
@click.argument("files", metavar="AUDIO...", nargs=-1, required=True)
@click.option("--model", metavar="FILE", help="A model from `pulsear music train`.")
@click.option("--out", "--midi", metavar="FILE", help="Also write the notes as a MIDI file.")
@channel_option
@format_option()
def command(
    files: tuple[str, ...], model: str | None, out: str | None, channel: int | None, style: str
) -> None:
    """List the notes of one voice or instrument, from C2 to C7."""
    rows = api.music.notes(files, model, out, bad := BadFiles(), channel=channel)
    bad.exit_if(bad.count == len(files))
    print_rows(rows, style, "No notes.")
    bad.exit_if()
