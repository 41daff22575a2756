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


def _use_dask(ctx: click.Context, _: click.Parameter, address: str | None) -> None:
    if address:
        from pulsear.host.cluster import dask_cluster

        ctx.with_resource(dask_cluster(address))


def dask_option(command: F) -> F:
    return click.option(
        "--dask",
        metavar="ADDRESS",
        expose_value=False,
        callback=_use_dask,
        help="Work on this Dask scheduler's cluster, which must see the same files.",
    )(command)
