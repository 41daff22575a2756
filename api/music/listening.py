"""What a recording holds."""

import logging
from typing import Any

from pulsear.golden.music import kind as kinds
from pulsear.golden.music import paper
from pulsear.golden.music.frames import RATE
from pulsear.golden.music.notes import in_range, transcribe
from pulsear.golden.params import require
from pulsear.host.audio import on_channel
from pulsear.host.batch import Files, OnError, each_file, paths
from pulsear.host.files import PathLike, check_output
from pulsear.host.kinds import MIDI
from pulsear.host.music import scores, sounds, store

log = logging.getLogger(__name__)

SHORTEST = 0.5  # seconds that `kind` needs


def kind(
    files: Files,
    model: store.Source = None,
    entropy: bool = False,
    on_error: OnError = None,
    *,
    channel: int | None = None,
) -> list[dict[str, Any]]:
    """For each file its `kind`, "speech", "music" or "other", and the `confidence`.

    Silence is an error. With `entropy` the inputs are the paper's two, which are less often right
    and never answer "other". `channel` chooses one channel of every sound, counting from 1.
    """
    opened = store.load(model)

    def judge(path: PathLike) -> dict[str, Any]:
        sound = sounds.read(on_channel(path, channel))
        require(len(sound) >= SHORTEST * RATE, f"{path}: under {SHORTEST} s is too short to judge")
        rows = kinds.features(sound)
        require(len(rows), f"{path}: is silent, so neither speech nor music")
        asked = opened.kind_features(rows)
        if entropy:
            asked = {"entropy": paper.entropy(sounds.at_papers_rate(sound))[None]}
        found, chance = kinds.verdict(*(opened.networks[n](each) for n, each in asked.items()))
        return {"file": str(path), "kind": found, "confidence": round(chance, 3)}

    return list(each_file(judge, files, on_error))


def note_name(midi: int) -> str:
    names = "C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"
    return f"{names[midi % 12]}{midi // 12 - 1}"


def notes(
    files: Files,
    model: store.Source = None,
    out: PathLike | None = None,
    on_error: OnError = None,
    *,
    channel: int | None = None,
) -> list[dict[str, Any]]:
    """The notes of a single voice, C2 to C7: `file`, `start_s`, `end_s`, `midi` and `note`.

    `out` names a MIDI file for the notes of one recording. `channel` is as for `kind`.
    """
    networks, files = store.load(model).networks, paths(files)
    if out is not None:
        require(len(files) == 1, "a MIDI file takes the notes of one recording")
        scores.check(out)
        check_output(out, MIDI, [*files, model])

    def follow(path: PathLike) -> list[dict[str, Any]]:
        heard = transcribe(
            sounds.read(on_channel(path, channel)), networks["pitch"], networks["onset"]
        )
        found = [note for note in heard if in_range(note)]
        if len(found) < len(heard):
            log.warning("%s: left out %d outside C2 to C7", path, len(heard) - len(found))
        if not found:
            log.warning("%s: no notes found", path)
        if out is not None:
            scores.write_midi(found, out)
        return [{"file": str(path), **n._asdict(), "note": note_name(n.midi)} for n in found]

    return [row for rows in each_file(follow, files, on_error) for row in rows]
