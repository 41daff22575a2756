"""Every file is read whole, or named with how much of it was read."""

import os
import pickle
import re
import struct
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pulsear.golden.errors import InputError
from pulsear.host import audio, decoding
from tests.recordings import FORMATS, RATE, encode, glide, time_of, wav, wav_header

NAMES = [*FORMATS, "a.ogg"]
SOUND = glide(6)
WORDS = audio.quantise(SOUND)
in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@contextmanager
def as_file(*parts):
    Path("input").write_bytes(b"".join(parts))
    yield "input"


@contextmanager
def as_pipe(*parts):
    def send():
        with suppress(BrokenPipeError), Path("input").open("wb") as pipe:
            pipe.writelines(parts)

    os.mkfifo("input")
    (sender := threading.Thread(target=send, daemon=True)).start()
    yield "input"
    sender.join()


either_way = pytest.mark.parametrize("given_as", [as_file, as_pipe])


def words_of(path):
    return audio.quantise(audio.read(path, RATE))


@pytest.mark.parametrize("name", NAMES)
def test_every_format_is_read_whole_and_in_time_with_nothing_said(name, caplog):
    sound = audio.read(encode(name, SOUND).rename("no suffix"), RATE)
    assert len(sound) / RATE == pytest.approx(6, abs=0.05) and not caplog.messages
    assert audio.measure("no suffix") == (RATE, pytest.approx(6, abs=0.05))
    assert time_of(sound, 5.5) == pytest.approx(5.5, abs=0.03)
    assert sound.std() == pytest.approx(SOUND.std(), rel=0.1)
    part, rate = audio.excerpt("no suffix", 4, 1)
    assert (len(part), rate) == (RATE, RATE) and time_of(part, 0.5) == pytest.approx(4.5, abs=0.03)


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.opus", "a.ogg", "a.aac", "a.webm"])
def test_compressed_sound_may_come_down_a_pipe(name, caplog):
    with as_pipe(encode(name, SOUND).read_bytes()) as path:
        sound = audio.read(path, RATE)
    assert len(sound) / RATE == pytest.approx(6, abs=0.05) and not caplog.messages


@in_one_folder
@given(
    st.sampled_from(["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"]),
    st.sampled_from(["WAV", "WAVEX", "RF64"]),
    st.integers(1, 18),
    st.integers(1, 3000),
)
def test_wav_samples_are_those_of_another_decoder(subtype, kind, channels, length):
    sound = np.random.default_rng(length).uniform(-1, 1, (length, channels))
    Path("a.wav").write_bytes(wav(sound, RATE, subtype, kind))
    wanted = soundfile.read("a.wav", dtype="float32", always_2d=True)[0]
    assert np.array_equal(audio.read(audio.Channel("a.wav", channels), RATE), wanted[:, -1])


@in_one_folder
@given(st.integers(600, 40_000))
def test_short_vorbis_files_keep_their_exact_length(length):
    wanted = soundfile.read(encode("a.ogg", SOUND[:length], 16_000))[0]
    assert audio.read("a.ogg", 16_000) == pytest.approx(wanted, abs=1e-5)


def test_24_bits_in_32_are_integers():
    values = np.array([-96, 23_052, 2**23 - 1, -(2**23)], "<i4")
    with as_file(wav_header(16, width=4, bits=24), (values & 0xFFFFFF).tobytes()) as path:
        assert np.array_equal(audio.read(path, RATE) * 2**23, values)


def test_an_mp3_that_does_not_state_its_length_is_read_whole(caplog):
    parts = [
        encode("a.mp3", sound, RATE, bits, write_xing="0", id3v2_version="0").read_bytes()
        for sound, bits in ((SOUND[:RATE], 320_000), (SOUND, 32_000))
    ]
    with as_file(*parts) as path:  # judged by its first frames, it would last under 2 s
        assert len(audio.read(path, RATE)) / RATE == pytest.approx(7, abs=0.12)
        assert audio.measure(path)[1] == pytest.approx(7, abs=0.12) and not caplog.messages


@pytest.mark.parametrize(
    "tag", [b"TAG" + bytes(125), b"APETAGEX" + struct.pack("<IIII8x", 2000, 32, 0, 0)]
)
def test_tags_and_a_large_picture_around_an_mp3_are_not_damage(tag, caplog):
    picture = b"ID3\3\0\0\1\0\0\0" + bytes(1 << 21)
    with as_file(picture, encode("a.mp3", SOUND, id3v2_version="0").read_bytes(), tag) as path:
        assert len(audio.read(path, RATE)) == len(SOUND) and not caplog.messages


def test_a_thin_mp3_has_no_glitch_between_blocks():
    tone = np.sin(2 * np.pi * 440 / 44_100 * np.arange(9 * 44_100)).astype(np.float32) / 4
    error = audio.read(encode("a.mp3", tone, 44_100, 32_000), 44_100) - tone
    assert abs(error[5000:-5000]).max() < 0.03


@pytest.mark.parametrize(
    ("name", "second_rate"),
    [("a.opus", RATE), ("a.ogg", RATE), ("a.ogg", 16_000), ("a.mp3", RATE), ("a.mp3", 32_000)],
)
def test_joined_recordings_are_all_read(name, second_rate, caplog):
    first = encode(name, glide(3)).read_bytes()
    with as_file(first, encode(name, glide(5, second_rate), second_rate).read_bytes()) as path:
        sound = audio.read(path, RATE)
        assert len(sound) / RATE == pytest.approx(8, abs=0.15) and not caplog.messages
        assert time_of(sound, 7) == pytest.approx(4, abs=0.15)
        assert audio.measure(path)[1] == pytest.approx(8, abs=0.2)
        assert time_of(audio.excerpt(path, 6, 1)[0], 0.5) == pytest.approx(3.5, abs=0.15)


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"a.aac"}))  # raw AAC states no length
def test_a_cut_file_is_named_with_how_much_was_read(name, caplog):
    options = {"movflags": "faststart"} if name == "a.m4a" else {}
    data = encode(name, glide(12), **options).read_bytes()
    Path(name).write_bytes(data[: len(data) * 2 // 3 + 1])
    seconds = len(audio.read(name, RATE)) / RATE
    [message] = caplog.messages
    assert 4 < seconds < 9 and message.startswith(f"{name}: cut short")
    assert f"read {seconds:.1f} s" in message


@pytest.mark.parametrize("name", ["a.flac", "a.mp3", "a.opus", "a.ogg", "a.m4a", "a.webm"])
def test_a_hole_is_named_and_later_times_stay_true(name, caplog):
    data = bytearray(encode(name, glide(12)).read_bytes())
    data[len(data) // 2 : len(data) // 2 + 1200] = bytes(1200)
    Path(name).write_bytes(data)
    sound = audio.read(name, RATE)
    [message] = caplog.messages
    assert re.match(rf"{name}: damaged, first at [3-6]\.\d s: read \d+\.\d s", message)
    assert time_of(sound, 11) == pytest.approx(11, abs=0.1)


@in_one_folder
@given(st.sampled_from(NAMES), st.randoms(use_true_random=False))
def test_no_damage_gives_anything_but_sound_or_one_line(name, random):
    data = bytearray(encode(name, SOUND[:RATE]).read_bytes())
    for _ in range(random.randint(1, 6)):
        data[random.randrange(random.choice([100, len(data)]))] = random.randrange(256)
    Path(name).write_bytes(data[: random.choice([len(data), random.randrange(len(data))])])
    try:
        assert np.isfinite(audio.read(name, 16_000, 160_000)).all()
    except InputError as error:
        assert str(error).startswith(f"{name}: ") and "\n" not in str(error)


@either_way
@pytest.mark.parametrize("size", [0, 0x7FFF_F000, 0x8000_0000, 0xFFFF_FFFF])
def test_a_wav_whose_header_was_never_finished_is_read_whole(given_as, size, caplog):
    with given_as(wav_header(size), WORDS.tobytes()) as path:
        assert np.array_equal(words_of(path), WORDS) and not caplog.messages


@either_way
def test_a_wav_whose_header_is_out_of_date_is_read_whole(given_as, caplog):
    with given_as(wav_header(2 * RATE), WORDS.tobytes()) as path:
        assert np.array_equal(words_of(path), WORDS)
    assert caplog.messages == ["input: its header says 1.0 s, but more follows: read all 6.0 s"]


@either_way
@pytest.mark.parametrize("after", [b"LIST\0\x20\0\0" + b"x" * 8192, b"ID3\3" * 3000, bytes(500)])
def test_what_follows_a_wavs_sound_is_not_heard(given_as, after, caplog):
    with given_as(wav(WORDS), after) as path:
        assert np.array_equal(words_of(path), WORDS) and not caplog.messages


@either_way
def test_two_wavs_in_one_are_named(given_as, caplog):
    with given_as(wav(WORDS), wav(WORDS)) as path:
        assert np.array_equal(words_of(path), WORDS)
    assert caplog.messages == ["input: a second WAV is joined to it: read only the first, 6.0 s"]


@pytest.mark.parametrize(
    ("subtype", "kind"),
    [("PCM_U8", "WAV"), ("PCM_16", "WAV"), ("PCM_24", "WAVEX"), ("FLOAT", "WAV")],
)
def test_a_live_stream_is_heard_from_its_first_moments(subtype, kind):
    data, heard = wav(np.c_[SOUND, SOUND][:16_000], 8000, subtype, kind), threading.Event()

    def parts():
        yield data[: len(data) // 8]
        waited.append(heard.wait(20))
        yield data[len(data) // 8 :]

    def send():
        with Path("input").open("wb", buffering=0) as pipe:
            pipe.writelines(parts())

    os.mkfifo("input")
    threading.Thread(target=send, daemon=True).start()
    blocks, waited = [], []
    for block in audio.stream("input", 8000):
        blocks.append(block)
        heard.set()
    assert waited == [True] and np.concatenate(blocks) == pytest.approx(SOUND[:16_000], abs=0.01)


@pytest.mark.parametrize("again", [False, True])
def test_a_live_stream_runs_past_its_headers_2_gib(again, caplog, monkeypatch):
    monkeypatch.setattr(decoding, "LIVE_WAV_PACKET_BYTES", 1 << 20)  # only to be quick
    monkeypatch.setattr(decoding, "LIVE_BLOCK_SECONDS", 4)
    header, end = wav_header(1 << 31, width=4), np.full(5000, 1 << 30, "<i4").tobytes()
    with as_pipe(header, *[bytes(1 << 20)] * 2048, header * again, end) as path:
        blocks = [(len(block), np.count_nonzero(block)) for block in audio.stream(path, RATE)]
    assert np.sum(blocks, axis=0).tolist() == [(1 << 29) + 5000, 5000] and not caplog.messages


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.wav", "ffconcat version 1.0\nfile a.mp3\n"),
        ("list.ffconcat", "ffconcat version 1.0\nfile a.mp3\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6,\na.mp3\n#EXT-X-ENDLIST\n"),
        ("concat:a.mp3|a.mp3", "a name that FFmpeg would take for an order"),
        ("file:a.mp3", "and another"),
    ],
)
def test_nothing_but_the_named_file_is_read(name, text):
    encode("a.mp3", SOUND)
    Path(name).write_text(text)
    with pytest.raises(InputError, match="not a readable sound file"):
        audio.read(name, RATE)


def test_one_channel_can_be_chosen_and_unrelated_ones_are_named(caplog):
    static = np.random.default_rng(0).uniform(-0.5, 0.5, len(SOUND))
    Path("a.wav").write_bytes(wav(np.c_[static, SOUND] + 0.1, subtype="FLOAT"))
    second = pickle.loads(pickle.dumps(audio.Channel("a.wav", 2)))  # as it goes to a cluster
    assert audio.read(second, RATE) == pytest.approx(SOUND + 0.1, abs=1e-6)
    assert not caplog.messages
    audio.read("a.wav", RATE)
    [message] = caplog.messages
    assert "channels 1 and 2 are unrelated (-11 and -15 dBFS)" in message and "--channel" in message
    with pytest.raises(InputError, match="has no channel 3, only 2"):
        audio.read(audio.Channel("a.wav", 3), RATE)


@pytest.mark.parametrize("gain", [0, 0.3, -1])
def test_related_or_silent_channels_are_mixed_without_a_word(gain, caplog):
    noise = np.random.default_rng(0).normal(0, 0.1 * abs(gain), len(SOUND))
    Path("a.wav").write_bytes(wav(np.c_[SOUND, gain * SOUND + noise]))
    kept = abs(audio.read("a.wav", RATE) @ SOUND) / (SOUND @ SOUND)
    assert kept == pytest.approx((1 + abs(gain)) / 2, abs=0.01) and not caplog.messages


def test_no_file_in_a_folder_is_passed_over_without_a_word(caplog):
    for name in "top/a.M4A top/a.txt top/b.xyz top/._a.wav top/.old/c.wav far/d.wav".split():  # noqa: SIM905
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    Path("top/link").symlink_to("../far")
    Path("top/loop").symlink_to(".")
    assert audio.files_in(Path("top")) == [Path("top/a.M4A"), Path("top/link/d.wav")]
    assert caplog.messages == [
        "top: passed over, as hidden or not sound: b.xyz, loop, ._a.wav, .old"
    ]
