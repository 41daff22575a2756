"""Sound files as recorders, phones and accidents leave them."""

import io
import struct
from pathlib import Path

import av
import numpy as np
import soundfile

RATE = 48_000
# The container and the encoder for each name.
FORMATS = {
    "a.wav": ("wav", "pcm_s16le"),
    "a.aiff": ("aiff", "pcm_s16be"),
    "a.w64": ("w64", "pcm_s16le"),
    "a.flac": ("flac", "flac"),
    "a.mp3": ("mp3", "libmp3lame"),
    "a.opus": ("ogg", "libopus"),
    "a.m4a": ("ipod", "aac"),
    "a.aac": ("adts", "aac"),
    "a.webm": ("webm", "libopus"),
}


def glide(seconds, rate=RATE):
    """A tone that rises by 100 Hz a second from 300 Hz, so that its pitch tells the time."""
    time = np.arange(round(seconds * rate)) / rate
    return (0.25 * np.sin(2 * np.pi * (300 * time + 50 * time**2))).astype(np.float32)


def time_of(sound, at_s, rate=RATE):
    """Which moment of a glide is heard at a time."""
    part = sound[round((at_s - 0.1) * rate) : round((at_s + 0.1) * rate)]
    hertz = abs(np.fft.rfft(part * np.hanning(len(part)), 2 * rate)).argmax() / 2
    return (hertz - 300) / 100


def encode(path, sound, rate=RATE, bit_rate=None, **options):
    """Mono sound in the format that the name's suffix stands for."""
    if (path := Path(path)).suffix == ".ogg":
        with soundfile.SoundFile(path, "w", rate, 1) as file:
            for at in range(0, len(sound), rate):  # libsndfile crashes on one long write
                file.write(sound[at : at + rate])
        return path
    container, codec = FORMATS[f"a{path.suffix}"]
    with av.open(path, "w", container, container_options=options) as file:
        track = file.add_stream(codec, rate, layout="mono")
        track.codec_context.bit_rate = bit_rate or 64_000
        frame = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "flt", "mono")
        frame.sample_rate, frame.pts = rate, 0
        file.mux([*track.encode(frame), *track.encode(None)])
    return path


def wav_header(size, rate=RATE, channels=1, width=2, bits=None):
    form = struct.pack(
        "<HHIIHH", 1, channels, rate, rate * channels * width, channels * width, bits or 8 * width
    )
    sizes = [struct.pack("<I", min(n, 2**32 - 1)) for n in (size + 36, len(form), size)]
    return b"RIFF%bWAVEfmt %b%bdata%b" % (sizes[0], sizes[1], form, sizes[2])


def wav(sound, rate=RATE, subtype="PCM_16", kind="WAV"):
    soundfile.write(file := io.BytesIO(), sound, rate, subtype, format=kind)
    return file.getvalue()
