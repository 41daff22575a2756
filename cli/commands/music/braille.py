import click

from pulsear import api
from pulsear.cli.options import format_option
from pulsear.cli.output import BadFiles, print_json


@click.command("braille")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--model", metavar="FILE", help="A model from `pulsear music train --braille`.")
@click.option("--out", metavar="FILE", help="Write the music as .mid or .musicxml.")
@format_option()
def command(files: tuple[str, ...], model: str | None, out: str | None, style: str) -> None:
    """Read braille music: a picture of a single-sided page, a BRF file or Unicode braille."""
    pages = api.music.braille(files, model, out, bad := BadFiles())
    bad.exit_if(not pages)
    if style == "json":
        print_json(pages)
    else:
        for page in pages:
            notes = sum(note["midi"] is not None for note in page["notes"])
            click.echo(f"{page['file']}: {len(page['cells'])} cells, {notes} notes")
            for line in page["text"]:
                click.echo(line)
    bad.exit_if()
