"""The lines of a page: their bar numbers, and whether they hold music or words.

Letters and notes are the same cells. What tells them apart is that the first note of a line of
music has an octave mark, and that its bars add up.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pulsear.golden.braille import signs
from pulsear.golden.braille.cells import BLANK

RUNOVER = 2  # cells by which music that goes on from the line above is indented


class Line(NamedTuple):
    words: list[str]  # without the bar number
    number: int | None
    centred: bool

    @property
    def capitalised(self) -> bool:
        return self.words[0].startswith(signs.CAPITAL)

    @property
    def heading(self) -> list[str]:
        """The signatures and the metronome mark that end it."""
        others = [n for n, word in enumerate(self.words, 1) if not signs.is_heading(word)]
        return self.words[max(others, default=0) :]

    @property
    def signed(self) -> bool:
        """Whether it gives a signature. In a title, "1." is the same cells as 1/4 time."""
        return bool(self.heading) or (
            signs.is_heading(self.words[0]) and opens_as_music(self.words)
        )


def opens_as_music(words: Sequence[str]) -> bool:
    """Whether the first note has an octave mark that cannot be a capital sign."""
    music = (word.removesuffix(signs.HYPHEN) for word in words if not signs.is_heading(word))
    for found in (found for word in music for found in signs.SIGN.finditer(word)):
        if found["unknown"] == signs.CAPITAL:
            return False
        if found["note"]:
            return bool(found["octave"]) and signs.CAPITAL not in found["octave"]
    return True  # rests and repeats need no mark


def lines(text: Sequence[str]) -> Iterator[Line]:
    """Those that are not empty, without their page numbers and their phrases of words."""
    page = "\n".join(line.replace(" ", BLANK).rstrip(BLANK) for line in text)
    page = signs.PHRASE.sub(lambda phrase: re.sub(".", BLANK, phrase[0]), page)
    for whole, left in zip(text, page.split("\n"), strict=False):
        indent = len(whole) - len(whole.lstrip(BLANK + " "))
        words, number = signs.PAGE_NUMBER.sub("", left).replace(BLANK, " ").split(), None
        found = signs.BAR_NUMBER.fullmatch(words[0]) if words else None
        # A number without its sign could be eighth notes, but those would have an octave mark.
        if found and (found["sign"] or (indent < RUNOVER and opens_as_music(words[1:]))):
            words, number = words[1:], signs.number(found["number"])
        if words:
            yield Line(words, number, indent > 2 * RUNOVER)
