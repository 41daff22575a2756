"""Options that several commands share."""

from collections.abc import Callable
from typing import TypeVar

import click

F = TypeVar("F", bound=Callable[..., object])


def format_option(*more: str) -> Callable[[F], F]:
    """`--format`, passed as `style`."""
    choices = click.Choice(["table", "json", *more])
    return click.option("--format", "style", type=choices, default="table", show_default=True)


def settings_options(command: F) -> F:
    """`--set` and `--config`, passed as `settings` and `config`."""
    command = click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        help="Change a parameter; `pulsear show` lists them.",
    )(command)
    return click.option("--config", metavar="FILE", help="Parameters from a TOML file.")(command)


def model_options(command: F) -> F:
    """`--model`, `--set` and `--config`: the arguments of `api.load_model`."""
    return click.option(
        "--model", default="street", show_default=True, help="street, paper or a model file."
    )(settings_options(command))
