"""The shipped music model on sounds that it was not fitted to, beside librosa's pYIN.

    python benchmarks/music.py DATA [--soundfont FILE.sf2] [--no-pyin]

DATA holds speech_music/, street/, notes/ and melodies/, each with a test.csv, and singing/.
Times are CPU time.
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from itertools import groupby, pairwise
from pathlib import Path

import mir_eval
import music_ornaments
import music_soundfont
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from pulsear import api
from pulsear.golden.music.frames import HOP, RATE
from pulsear.golden.music.notes import Note, in_range, transcribe
from pulsear.golden.music.pitch import HIGHEST, LOWEST, hertz
from pulsear.host.audio import Sound
from pulsear.host.music import labels, scoring, sounds, store

NETWORKS = store.load().networks
TUNED_ON = "01-", "02-"  # the pieces on which the timing of the best path was chosen


def ours(sound: Sound) -> list[Note]:
    return list(filter(in_range, transcribe(sound, NETWORKS["pitch"], NETWORKS["onset"])))


def pyin(sound: Sound) -> list[Note]:
    """Runs of one smoothed semitone that last 60 ms. pYIN itself gives only a pitch track."""
    import librosa

    low, high = hertz([LOWEST - 0.5, HIGHEST + 0.5])
    f0, *_ = librosa.pyin(sound, fmin=low, fmax=high, sr=RATE, frame_length=1024, hop_length=HOP)
    track = ndimage.median_filter(np.nan_to_num(np.rint(librosa.hz_to_midi(f0))), 7)
    notes, start = [], 0
    for midi, run in groupby(track):
        end = start + len(list(run))
        if midi and end - start >= 6:
            notes.append(Note(start * HOP / RATE, end * HOP / RATE, int(midi)))
        start = end
    return notes


def f_measure(true: list[Note] | NDArray, found: list[Note]) -> float:
    tables = (np.array(notes).reshape(-1, 3) for notes in (true, found))
    arrays = [part for table in tables for part in (table[:, :2], hertz(table[:, 2]))]
    return mir_eval.transcription.precision_recall_f1_overlap(*arrays, offset_ratio=None)[2]


def kinds(data: Path) -> None:
    for folder, entropy in ("speech_music", False), ("speech_music", True), ("street", False):
        clips, _ = labels.read(data / folder / "test.csv")
        for label in sorted({clip.label for clip in clips}):
            files = [clip.path for clip in clips if clip.label == label]
            found = Counter(row["kind"] for row in api.music.kind(files, None, entropy, print))
            name = f"{label} of {folder}{', by entropy' * entropy}"
            print(f"kind, {name}: {found[label]} of {len(files)} {dict(found)}")


def singing(data: Path) -> None:
    """Each annotation has rows of start, hertz and duration."""
    for song in sorted((data / "singing").glob("*.ogg")):
        (row,), found = api.music.kind(song), ours(sounds.read(song))
        print(f"{song.name}: {row['kind']} at {row['confidence']}, {len(found)} notes")
        for table in sorted(song.parent.glob(f"{song.stem}_notes*.csv")):
            start, pitch, length = np.loadtxt(table, delimiter=",", unpack=True)
            true = np.column_stack([start, start + length, 69 + 12 * np.log2(pitch / 440)])
            print(f"  {table.stem}: F {f_measure(true, found):.3f} on {len(true)} notes")


def ornaments(count: int = 20) -> None:
    """Half of the sounds are dry, and half are in rooms."""
    rng = np.random.default_rng(1)
    vibratos = [(f"vibrato of {n} cents", music_ornaments.vibrato, n) for n in (50, 75, 100)]
    trills = [(f"trill of {n} semitones", music_ornaments.trill, n) for n in (1, 2)]
    for name, play, size in vibratos + trills:
        right = {False: 0, True: 0}
        for room in [False, True] * count:
            sound, numbers = play(size, rng, room)
            right[room] += [note.midi for note in ours(sound)] == numbers
        print(f"{name}, every note right: of {count}, {right[False]} dry, {right[True]} in rooms")


def singles(name: str, played: list[tuple[Sound, int]]) -> None:
    heard = [(ours(sound), midi) for sound, midi in played]
    alone = sum([note.midi for note in notes] == [midi] for notes, midi in heard)
    longest = sum(
        max(notes, key=lambda note: note.end_s - note.start_s).midi == midi
        for notes, midi in heard
        if notes
    )
    print(f"single notes, {name}: of {len(played)}, longest right {longest}, and alone {alone}")


def melodies(data: Path, name: str, method: Callable[[Sound], list[Note]]) -> float:
    parts = scoring.annotated(data / "melodies" / "test.csv")
    method(sounds.read(parts[0][0])[:RATE])  # compiles
    scores: dict[bool, list[float]] = {False: [], True: []}
    seconds = length = repeats = caught = 0.0
    for path, true in parts:
        sound, start = sounds.read(path), time.process_time()
        found = method(sound)
        seconds, length = seconds + time.process_time() - start, length + len(sound) / RATE
        scores[path.name.startswith(TUNED_ON)].append(f_measure(true, found))
        again = [b for a, b in pairwise(true) if a.midi == b.midi]
        repeats, caught = repeats + len(again), caught + scoring.matches(again, found)
    print(
        f"melodies, {name}: F {np.mean(scores[False]):.3f} held out,"
        f" {np.mean(scores[True]):.3f} on pieces 1 and 2; {caught:.0f} of {repeats:.0f} repeated"
        f" notes; {length / seconds:.1f} x real time"
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--soundfont", type=Path)
    parser.add_argument("--no-pyin", action="store_true")
    args = parser.parse_args()
    kinds(args.data)
    singing(args.data)
    ornaments()
    _, listed = labels.read(args.data / "notes" / "test.csv")
    singles("another library", [(sounds.read(note.path), note.midi) for note in listed])
    numbers = range(LOWEST, HIGHEST + 1)
    for name, program in music_soundfont.PROGRAMS.items() if args.soundfont else ():
        scale = [Note(3.0 * n, 3.0 * n + 1, midi) for n, midi in enumerate(numbers)]
        sound = music_soundfont.play(scale, program, args.soundfont)
        cut = [(sound[3 * n * RATE :][: 2 * RATE], midi) for n, midi in enumerate(numbers)]
        # A soundfont leaves some keys of some instruments empty.
        singles(f"soundfont {name}", [each for each in cut if each[0].std() > 1e-4])
    seconds = melodies(args.data, "pulsear", ours)
    if not args.no_pyin:
        print(f"pYIN takes {melodies(args.data, 'pYIN', pyin) / seconds:.1f} times as long")


if __name__ == "__main__":
    main()
