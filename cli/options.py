"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., object])


def format_option(*more: str) -> Callable[[F], F]:
    """`--format`, passed as `style`."""
    choices = click.Choice(["table", "json", *more])
    return click.option("--format", "style", type=choices, default="table", show_default=True)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    """One decorator for several options, which the help lists in this order."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


settings_options = together(
    click.option("--config", metavar="FILE", help="Parameters from a TOML file."),
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="NAME=VALUE",
        help="Change a parameter; `pulsear show` lists them.",
    ),
)
# The arguments of `api.load_model`. Those of `api.cores.open_core` follow.
model_options = together(
    click.option(
        "--model", default="street", show_default=True, help="street, busy, paper or a model file."
    ),
    settings_options,
)


def _core_of_model(ctx: click.Context, _: click.Parameter, core: str | None) -> str:
    from pulsear.api.cores import core_for  # which --help need not load

    return core or core_for(ctx.params.get("model"))


core_options = together(
    click.option("--model", is_eager=True, help="street (the default), paper or a model file."),
    click.option(
        "--core",
        callback=_core_of_model,
        help="approach, soundscape, music, memory or network.  [default: the model's]",
    ),
    settings_options,
)
channel_option = click.option(
    "--channel",
    type=click.IntRange(1),
    metavar="N",
    help="Hear only this channel of each sound; 1 is the left.  [default: all, mixed]",
)
other_option = click.option(
    "--other",
    multiple=True,
    metavar="PATH",
    help="More sound that should raise no event: a file, a folder or a CSV.",
)


def _use_dask(ctx: click.Context, _: click.Parameter, address: str | None) -> None:
    if address:
        from pulsear.host.cluster import dask_cluster

        ctx.with_resource(dask_cluster(address))


dask_option = click.option(
    "--dask",
    metavar="ADDRESS",
    expose_value=False,
    callback=_use_dask,
    help="Work on this Dask scheduler's cluster, which must see the same files.",
)
