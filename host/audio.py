"""Sound files as mono blocks at the model's rate."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from pulsear.golden.errors import InputError
from pulsear.host.files import PathLike, atomic

Sound = NDArray[np.float32]
BLOCK_SECONDS = 4
LIVE_BLOCK_SECONDS = 0.04
SUFFIXES = {f".{kind.lower()}" for kind in [*soundfile.available_formats(), "aif", "oga", "opus"]}
FULL_SCALE = 1 << 15


def quantise(sound: NDArray[np.floating]) -> NDArray[np.int16]:
    """Floats in -1..1 as the 16-bit samples that the detector takes. Louder ones clip."""
    return np.clip(np.rint(sound * FULL_SCALE), -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)


def _mono(blocks: Iterator[Sound]) -> Iterator[Sound]:
    """Average the channels, inverting those wired against the loudest so that none cancels."""
    products: NDArray[np.float64] | float = 0.0
    for block in blocks:
        if block.shape[1] == 1:
            yield block[:, 0]
            continue
        products = products + (block.T @ block).astype(np.float64)
        power = products.diagonal()
        loudest = power.argmax()
        opposed = products[loudest] < -0.5 * np.sqrt(power * power[loudest])
        yield block @ (np.where(opposed, -1, 1) / len(power)).astype(np.float32)


def _decode(file: soundfile.SoundFile, name: str) -> Iterator[Sound]:
    seconds = BLOCK_SECONDS if file.seekable() else LIVE_BLOCK_SECONDS
    frames = max(1, round(seconds * file.samplerate))
    empty = True
    while len(block := file.read(frames, "float32", always_2d=True)):
        if not np.isfinite(block).all():
            raise InputError(f"{name}: holds samples that are not numbers")
        empty = False
        yield np.clip(block, -1e6, 1e6)  # far past full scale, and safe to square
    if empty:
        raise InputError(f"{name}: holds no sound")


def name_of(path: PathLike) -> str:
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def _opened(path: PathLike) -> Iterator[soundfile.SoundFile]:
    name = name_of(path)
    try:
        with (
            open(0, "rb", closefd=False) if str(path) == "-" else Path(path).open("rb") as source,
            soundfile.SoundFile(source.fileno(), closefd=False) as file,
        ):
            yield file
    except soundfile.LibsndfileError as error:
        raise InputError(f"{name}: not a readable sound file ({error.error_string})") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None


def measure(path: PathLike) -> tuple[int, float]:
    """A file's sample rate, and its length in seconds."""
    with _opened(path) as file:
        return file.samplerate, file.frames / file.samplerate


def stream(path: PathLike, rate: int) -> Iterator[Sound]:
    """Yield a file, or standard input for "-", in short blocks of floats at `rate`."""
    with _opened(path) as file:
        blocks = _mono(_decode(file, name_of(path)))
        if file.samplerate == rate:
            yield from blocks
            return
        resampler = soxr.ResampleStream(file.samplerate, rate, 1)
        yield from map(resampler.resample_chunk, blocks)
        yield resampler.resample_chunk(np.empty(0, np.float32), last=True)


def samples(path: PathLike, rate: int) -> Iterator[NDArray[np.int16]]:
    """The same, as the detector takes it."""
    return map(quantise, stream(path, rate))


def read(path: PathLike, rate: int, most: int | None = None) -> Sound:
    """A file as floats at `rate`: all of it, or its first `most` samples."""
    blocks, count = [], 0
    for block in stream(path, rate):
        blocks.append(block)
        count += len(block)
        if most is not None and count >= most:
            break
    return np.concatenate(blocks)[:most]


def files_in(place: Path) -> list[Path]:
    """The sound files at or below a path, by their suffixes. Hidden ones are left out."""
    found = sorted(place.rglob("*")) if place.is_dir() else [place]
    return [p for p in found if p.suffix.lower() in SUFFIXES and not p.name.startswith(".")]


def write(path: PathLike, sound: NDArray[np.int16], rate: int) -> None:
    with atomic(path) as scratch:
        soundfile.write(scratch, sound, rate, format="WAV", subtype="PCM_16")
