"""The kinds of file that commands write, as `files.check_output` recognises them."""

from pathlib import Path

from pulsear.golden.errors import InputError
from pulsear.host.files import Kind, archived, marked
from pulsear.host.model_file import core_of

# Matplotlib names itself in a PNG or SVG, and starts a PDF in a way of its own. So a photo or a
# paper is not mistaken for a plot.
PLOT = marked("a plot", rb"(\x89PNG|<\?xml).*Matplotlib|%PDF-1\.\d\n%\xac\xdc \xab\xba")
REPORT = marked("a soundscape report", rb"\s*<!doctype html>.*<title>Acoustic summary</title>")
WAVES = marked("a VCD waveform", rb"\s*\$(timescale|date|version|scope)")
SWEEP = marked("the CSV of a sweep", rb'(\xef\xbb\xbf)?"?setup"?,')
EXPORTED = marked(
    "an exported design, bench or list of words",
    rb"// Checks \w+ against the golden|// \w+: .*, written by pulsear |([0-9a-f]+\n)+[0-9a-f]*\Z",
)
MIDI = marked("a MIDI file", rb"MThd")
MUSICXML = marked("a score from `music braille`", rb"<\?xml.*<score-partwise.*<software>music21")
TRACE = archived("a trace", "samples", "events")


def model(core: str) -> Kind:
    """A model of one core, so that a detector does not replace a soundscape map."""

    def holds(path: Path) -> bool:
        try:
            return core_of(path) == core
        except InputError:
            return False

    return Kind(f"a model of the {core} core", holds)
