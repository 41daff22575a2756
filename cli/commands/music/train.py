from typing import Any

import click

from pulsear import api
from pulsear.cli.options import channel_option, format_option
from pulsear.cli.output import print_rows


@click.command("train")
@click.argument("labels", nargs=-1, required=True)
@click.option("--out", required=True, metavar="FILE", help="Where to save the model.")
@click.option("--from", "start", metavar="MODEL", help="Keep this model's other networks.")
@click.option("--genetic", is_flag=True, default=None, help="Learn by the paper's rules.")
@click.option("--melodies", type=int, help="How many to play on the notes.  [default: 800]")
@click.option("--braille", is_flag=True, help="Train the braille reader instead.")
@click.option("--updates", type=int, help="Steps of descent, with --braille.  [default: 8000]")
@click.option("--seed", default=0, show_default=True)
@channel_option
@format_option()
def command(labels: tuple[str, ...], out: str, braille: bool, style: str, **options: Any) -> None:
    """Train a model on your own sounds or photos.

    LABELS is a CSV with the columns file and label (speech, music or other), a folder with those
    subfolders, or a CSV of single notes with the columns file, midi and instrument. With --braille
    it is one CSV with the columns file and cells.
    """
    given = {name: value for name, value in options.items() if value is not None}
    if braille:
        if len(labels) > 1 or not set(given) <= {"updates", "seed"}:
            raise click.UsageError("--braille takes one CSV, --updates and --seed")
        score = api.music.train_braille(labels[0], out, **given)
        print_rows([{"model": out, "held_out_f1": score}], style)
    elif "updates" in given:
        raise click.UsageError("--updates goes with --braille")
    else:
        model, fitted = api.music.train(labels, out, **given)
        rows = [
            {"model": out, "network": name, "rules": len(each.biases), "trained": name in fitted}
            for name, each in model.networks.items()
        ]
        if style == "table":
            rows = [row | {"trained": "now" if row["trained"] else "before"} for row in rows]
        print_rows(rows, style)
