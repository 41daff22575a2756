"""Braille as it is shared: BRF files, and text in Unicode's braille patterns."""

import logging
import re
from pathlib import Path

from pulsear.golden.braille.cells import BLANK
from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.host import tables

log = logging.getLogger(__name__)

BRF_SUFFIXES = ".brf", ".brl"
# North American braille ASCII: the character for each cell, in the order of Unicode.
ASCII = " A1B'K2L@CIF/MSP\"E3H9O6R^DJG>NTQ,*5<-U8V.%[$+X!&;:4\\0Z7(_?W]#Y)="
# Many programs write the characters from @ to ^ in lower case, which is 32 further on.
_FROM_ASCII = {
    code: ord(BLANK) + dots
    for dots, sign in enumerate(ASCII)
    for code in (ord(sign), ord(sign) + 32 * ("@" <= sign <= "^"))
}
_ANY_CELL, _NOT_SIX_DOTS = re.compile("[\u2801-\u28ff]"), re.compile("[^\u2800-\u283f]")


def is_brf(path: Path) -> bool:
    """By its name alone, since any plain text would pass for braille ASCII."""
    return path.suffix.lower() in BRF_SUFFIXES


def read(path: Path) -> list[str]:
    """Lines of Unicode braille. Lines of print among them, such as a title, are passed over."""
    try:
        content = tables.text(path, "BRF or UTF-8")
    except InputError:
        if is_brf(path):
            raise
        content = ""
    if not _ANY_CELL.search(content):
        require(
            is_brf(path),
            f"{path}: not a picture (JPEG, PNG, TIFF, WebP), Unicode braille, or a file named .brf",
        )
        content = content.translate(_FROM_ASCII)
    lines = []
    for number, line in enumerate(content.rstrip("\x1a\n").splitlines(), 1):  # DOS ends with 1A
        line = re.sub(r"\s", BLANK, line).rstrip(BLANK)
        if line and not _ANY_CELL.search(line):
            log.warning("%s: passed over line %d, which is print", path, number)
        elif odd := _NOT_SIX_DOTS.search(line):
            raise InputError(f"{path}, line {number}: {odd[0]!r} is not a cell of six-dot braille")
        else:
            lines.append(line)
    return lines if any(lines) else []
