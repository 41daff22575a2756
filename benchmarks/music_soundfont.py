"""Notes played from a General MIDI soundfont by FluidSynth, for the music benchmarks."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pulsear.golden.music.frames import RATE
from pulsear.golden.music.notes import Note
from pulsear.host import audio
from pulsear.host.music import scores

PROGRAMS = {"piano": 0, "violin": 40, "oboe": 68}


def play(notes: Sequence[Note], program: int, soundfont: Path) -> audio.Sound:
    with tempfile.TemporaryDirectory() as folder:
        score, sound = Path(folder, "notes.mid"), Path(folder, "notes.wav")
        scores.write_midi(notes, score, program)
        command = ["fluidsynth", "-niq", "-g", "0.6", "-r", "32000", "-F", sound, soundfont, score]
        subprocess.run(command, check=True, capture_output=True)
        return audio.read(sound, RATE)
