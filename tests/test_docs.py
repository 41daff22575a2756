"""The manual's Python examples run, its commands parse, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import click
import numpy as np
import pytest
import soundfile

from pulsear.cli.main import pulsear

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
SOUNDS = {
    "music.md": ["talk.wav", "flute.wav"],
    "soundscape.md": ["last-week/a.wav", "today/a.wav"],
}


def found(pattern):
    """Each page's matches, for the pages that have any."""
    matches = {name: re.findall(pattern, page.read_text(), re.M) for name, page in PAGES.items()}
    return [pytest.param(name, each, id=name) for name, each in matches.items() if each]


@pytest.mark.parametrize(("page", "blocks"), found(r"^```python\n((?:.*\n)*?)```"))
def test_python_examples_run(page, blocks, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, time = np.random.default_rng(0), np.arange(8 * 16_000) / 16_000
    for name in SOUNDS.get(page, []):
        Path(name).parent.mkdir(exist_ok=True)
        sound = 0.1 * np.sin(2 * np.pi * 440 * time) + rng.normal(0, 0.01, len(time))
        soundfile.write(name, np.tile(sound, 10 if "/" in name else 1), 16_000)
    exec(compile("\n".join(blocks), page, "exec"), {"__name__": "example"})


@pytest.mark.parametrize(
    ("page", "lines"), found(r"^    (?:.*\| |\.venv/bin/)?pulsear ((?:.*\\\n)*.*)")
)
def test_commands_parse(page, lines):
    for line in lines:
        line = re.sub(r"\[(--.*?)\]", r"\1", line.replace("\\\n", ""))  # optional parts too
        command, words = pulsear, shlex.split(line, comments=True)
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        assert command.make_context(page, words).params


@pytest.mark.parametrize(("page", "links"), found(r"\]\((?!http)([^)#]*)#?([^)]*)\)"))
def test_links_lead_somewhere(page, links):
    for name, anchor in links:
        target = PAGES[page].parent / (name or page)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
