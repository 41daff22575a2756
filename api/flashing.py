"""Writing a bitstream and a model to a board."""

import logging
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pulsear.api import build_folder
from pulsear.api.assembly import make_image, make_shell
from pulsear.api.build_folder import IMAGE, IN_MEMORY, Choices, Report
from pulsear.api.building import build
from pulsear.api.cores import core_for, open_core
from pulsear.boards import programmers
from pulsear.boards.board import open_board
from pulsear.golden.device.image import checksum
from pulsear.golden.errors import InputError
from pulsear.host.files import PathLike, save
from pulsear.host.settings import Settings, gather

log = logging.getLogger(__name__)

DRY_RUN = "dry-run"  # the folder, inside a build's, for files that a dry run would have replaced


class Job(NamedTuple):
    """Files that are ready for a board: the commands that write them, and their report."""

    commands: list[list[str]]
    report: Report

    def run(self) -> None:
        for command in self.commands:
            log.info("%s", shlex.join(command))
            programmers.run(command)


def flash(
    board: str | None = None, model: Any = None, *, dry_run: bool = False, **options: Any
) -> list[list[str]]:
    """Write the build in `out` to a board, and return the commands that did it.

    It takes the arguments of `build`. Those that are given change the last build, which keeps all
    its other choices; with no last build, one is made. `prepare` lists the rest. With `dry_run` the
    commands are not run, and an earlier build stays as it is.
    """
    job = prepare(board, model, dry_run=dry_run, **options)
    if not dry_run:
        job.run()
    return job.commands


def prepare(
    board: str | None = None,
    model: Any = None,
    *,
    core: str | None = None,
    out: PathLike | None = None,
    microphone: str | None = None,
    alert: Sequence[str] = (),
    pin: str | None = None,
    seed: int | None = None,
    model_only: bool = False,
    programmer: str | None = None,
    unprotect: bool = False,
    dry_run: bool = False,
    settings: Settings = (),
    config: PathLike | None = None,
) -> Job:
    """Make the files that `flash` writes.

    With `model_only` the board keeps its bitstream, and a model that the last built one would
    refuse is refused here. `unprotect` lifts the flash's write protection.
    """
    folder = build_folder.folder_for(board or Choices().board, out)
    built = build_folder.last_build(folder)
    before = Choices(**built["choices"]) if built else Choices()
    choices = _changed(
        before,
        gather(settings, config),
        board=board,
        core=core or core_for(model, before.core),
        model=build_folder.name_of(model),
        microphone=microphone,
        alert=alert or None,
        pin=pin,
        seed=seed,
    )
    platform = open_board(choices.board)
    program = programmers.choose(platform, programmer)
    if built:
        log.info("Starting from the build in %s: %s", folder, _in_words(built["choices"]))
    elif model_only:
        log.warning("%s holds no build, so the board's bitstream may refuse this model", folder)

    if built and model is None and choices.plain() == built["choices"]:
        report = built
    else:
        if model is None:
            model = _built_model(built) if built and choices.model else choices.model
        spare = dry_run and (folder / IMAGE).exists()
        report = _remake(folder / DRY_RUN if spare else folder, built, choices, model, model_only)
        if built and not dry_run:
            report = build_folder.save_report(folder, report)

    # The bitstream goes first: after each write the programmer checks that the FPGA starts.
    files = [] if model_only else [(report["bitstream"], 0)]
    files.append((report["image"], report.get("image_offset", platform.flash_offset)))
    commands = [programmers.command(platform, program, Path(f), at, unprotect) for f, at in files]
    return Job(commands, report)


def _changed(before: Choices, settings: dict[str, Any], **given: Any) -> Choices:
    """The last build's choices, under those that are given now."""
    if given["core"] not in (None, before.core):  # nothing about the old model still applies
        before = before._replace(model=None, alert=(), settings={})
    changes = {name: value for name, value in given.items() if value is not None}
    return before._replace(**changes, settings={**before.settings, **settings})


def _in_words(choices: dict[str, Any]) -> str:
    """The options that differ from the defaults, as they are typed."""
    words, defaults = [], Choices().plain()
    for name, value in choices.items():
        if name == "settings":
            words += [f"--set {key}={each}" for key, each in value.items()]
        elif value != defaults[name]:
            words += [f"--{name} {each}" for each in (value if type(value) is list else [value])]
    return " ".join(words) or "all defaults"


def _built_model(built: Report) -> str:
    """The name of the last build's model, if that still leads to the same model."""
    choices = Choices(**built["choices"])
    if choices.model and choices.model != IN_MEMORY:
        _, model = open_core(choices.core, choices.model, choices.settings)
        found = model.fingerprint.hex(), checksum(model.image()).hex()
        if found == (built["fingerprint"], built["checksum"]):
            return choices.model
    raise InputError(f"the build's model, {choices.model}, has changed or is gone: give --model")


def _remake(
    folder: Path, built: Report | None, choices: Choices, model: Any, model_only: bool
) -> Report:
    """Put in `folder` the files that must differ from `built`, and report on the whole."""
    _, opened = open_core(choices.core, model, choices.settings)
    differences = _bitstream_differences(built, choices, opened) if built else []
    if model_only and differences:
        raise InputError(
            f"the last built bitstream would refuse this model, or not suit it: it has another"
            f" {' and '.join(differences)}. Flash without --model-only"
        )
    if not model_only and (differences or not built):
        return build(**choices._replace(model=model)._asdict(), out=folder)

    make_shell(opened, choices.microphone)  # refuses a model that no bitstream could run
    image = make_image(opened, choices.alert, choices.pin)
    report = (built or {}) | build_folder.account(opened, choices)
    if not built or Path(built["image"]).read_bytes() != image:
        build_folder.make(folder, inputs=[choices.model])
        report["image"] = str(save(folder / IMAGE, image))
    return report


def _bitstream_differences(built: Report, choices: Choices, model: Any) -> list[str]:
    """What is fixed at synthesis, and is not now as it was built."""
    names = [
        name
        for name in ("board", "core", "microphone", "seed")
        if getattr(choices, name) != built["choices"][name]
    ]
    if model.fingerprint.hex() != built["fingerprint"]:
        names.append("design (`pulsear show` says which parameters need synthesis)")
    return names
