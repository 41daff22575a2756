from contextlib import suppress
from typing import Any

import click

from pulsear import api
from pulsear.cli.device_options import port_options, stopped_by_signals
from pulsear.cli.device_text import describe
from pulsear.cli.options import format_option, model_options
from pulsear.cli.output import print_json
from pulsear.golden.errors import CheckError


@click.command("monitor")
@port_options
@model_options
@click.option("--log", "log_file", metavar="FILE", help="Append every record as a line of JSON.")
@format_option()
def command(style: str, **options: Any) -> None:
    """Show a board's level, firings, events and faults as they happen."""
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    console, kept, standing = Console(stderr=True), [], set[str]()
    shared = Console().is_terminal  # else the events go to a file or a pipe
    with (
        Live(console=console, transient=True, redirect_stdout=shared) as live,
        suppress(KeyboardInterrupt),
        stopped_by_signals(),
    ):
        for record in api.monitor(**options):
            if style == "json":
                kept.append(record)
            if record["kind"] == "reading":
                live.update(Text(describe(record), no_wrap=True))
            elif style != "json":
                print(describe(record), flush=True)  # which Live keeps above its line
            if record["kind"] in ("fault", "cleared"):
                standing ^= {record["fault"]}
    if style == "json":
        print_json(kept)
    if standing:
        raise CheckError("; ".join(sorted(standing)))
