import math

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pulsear.golden.errors import InputError
from pulsear.host.approach import labels


def written(folder, name, text, sounds=("a.wav", "b.wav")):
    for sound in sounds:
        (folder / sound).parent.mkdir(parents=True, exist_ok=True)
        (folder / sound).touch()
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        "file,source,closest_s\na.wav,vehicle,2.5\nb.wav,other,\n",
        "\ufeffFile;Source;Closest (s)\r\na.wav;Vehicle;2,5\r\n;;\r\nb.wav;OTHER\r\n",
        "My rides, May\n\nclosest_s\tlabel\tpath\tnote\n 2.5 \tvehicle \ta.wav\tx\n\tnone\tb.wav\n",
        'sep=,\n"file", "source", "closest_s"\n".\\a.wav", "vehicle", "2,5"\n"b.wav", "other", ""',
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(tmp_path, text):
    clips = labels.read(written(tmp_path, "labels.csv", text))
    assert [(c.path, c.source, c.closest_s) for c in clips] == [
        (tmp_path / "a.wav", "vehicle", 2.5),
        (tmp_path / "b.wav", "other", None),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.wav,siren\n", "no header row"),
        ("file,source\n", "holds no labelled sound"),
        ("file,source\nc.wav,siren\n", "line 2: there is no file 'c.wav'"),
        ("file,source\na.wav,\n", "line 2: the label names no source"),
        ("file,source,closest_s\na.wav,vehicle,2,5\n", "line 2: more cells"),
        ("file,source,closest_s\na.wav,vehicle,-1\n", "'-1' is not a time"),
        ("file,source,motion\na.wav,siren,fast\n", "the motion is one of"),
        ("file,source\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_csv_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        labels.read(written(tmp_path, "labels.csv", text))


def test_folders_name_the_source_and_the_motion(tmp_path):
    sounds = ["Bell/1.WAV", "bell/approaching/2.ogg", "other/rain/3.flac", "bell/._1.wav"]
    written(tmp_path, "notes.md", "", sounds)
    assert [(c.source, c.motion) for c in labels.read(tmp_path)] == [
        ("bell", None),
        ("bell", "approaching"),
        ("other", None),
    ]
    assert [c.source for c in labels.read(tmp_path / "Bell")] == ["bell"]
    assert {c.source for c in labels.read([], other=[tmp_path])} == {"other"}


@pytest.mark.parametrize("given", ["a.txt", "a.wav", "."])
def test_audacity_labels_split_a_recording(tmp_path, given):
    text = "20,0\t20,0\tvehicle\n2.5\t6\tFire truck, receding\n\\\t100\t2000\n"
    written(tmp_path, "a.txt", text, ["a.wav"])
    assert [c[1:2] + c[4:] for c in labels.read(tmp_path / given)] == [
        ("other", None, None, 0, 2.5),
        ("fire truck", "receding", None, 2.5, 6),
        ("other", None, None, 6, 16),
        ("vehicle", None, 20, 16, 24),
        ("other", None, None, 24, math.inf),
    ]


CELLS = ["file", "source", "closest_s", "a.wav", "siren", "other receding", "2,5", "-1", "1e999"]
MARKS = [*',;\t"\r\n\n\n\0\\/', "\ufeff", "\udcff", "x" * 300]


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(
        [("a.csv", "file,source,closest_s\na.wav,"), ("a.txt", "1\t2\t"), ("a.txt", "")]
    ),
    st.lists(st.sampled_from(CELLS + MARKS), max_size=12),
)
def test_any_text_gives_usable_clips_or_one_line(tmp_path, start, parts):
    (tmp_path / "a.wav").touch()
    path = tmp_path / start[0]
    path.write_bytes("".join([start[1], *parts]).encode(errors="surrogateescape"))
    try:
        clips = labels.read(path)
    except InputError as error:
        assert str(error).startswith(str(path)) and "\n" not in str(error)
    else:
        for clip in clips:
            assert clip.path.exists() and clip.source and 0 <= clip.start_s <= clip.end_s
