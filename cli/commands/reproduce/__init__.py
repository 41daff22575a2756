"""The papers' experiments. Each command takes `@out_option`, and ends with `save_claims`."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from pulsear.cli.group import Commands

command = Commands("reproduce", package=__name__, help="Repeat a paper's experiment.")


def _claims_file(out: str) -> Path:
    """Named after the running command, so that all the papers can share a folder."""
    return Path(out, f"{click.get_current_context().command.name}.json")


def _check_out(_context: click.Context, _option: click.Parameter, out: str | None) -> str | None:
    """Before the experiment, which may take minutes."""
    from pulsear.host.files import check_output, marked

    if out is not None and Path(out).exists():
        check_output(_claims_file(out), marked("the rows of `reproduce`", rb'\[\s*\{\s*"claim"'))
    return out


out_option = click.option(
    "--out",
    type=click.Path(file_okay=False),
    metavar="DIR",
    callback=_check_out,
    help="Also save the rows as JSON, and any figures, in this folder.",
)


def save_claims(claims: Sequence[Mapping[str, Any]], out: str | None) -> None:
    """Save what `--format json` prints, if `--out` was given."""
    from pulsear.host.files import save

    if out is not None:
        Path(out).mkdir(parents=True, exist_ok=True)
        save(_claims_file(out), f"{json.dumps(claims, indent=2, default=str)}\n".encode())
        click.echo(f"Saved in {out}", err=True)
