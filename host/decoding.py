"""Decoding a sound file or stream, through PyAV, and telling the user if any of it is missing."""

import io
import logging
import os
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from numpy.typing import NDArray

from pulsear.golden.errors import InputError
from pulsear.golden.params import require
from pulsear.host import containers
from pulsear.host.files import PathLike, name_of
from pulsear.host.pipes import Pipe

log = logging.getLogger(__name__)

BLOCK_SECONDS = 4
LIVE_BLOCK_SECONDS = 0.04
SLACK_SECONDS = 0.1  # codecs pad their ends, and containers round their times
MOST_GAP_SECONDS = 600  # a longer jump in a file's times is a fault in the times
LONGEST_VORBIS_PACKET = 4096  # samples
RATES = range(100, 10_000_001)
# FFmpeg's names for the formats that hold their own sound. Playlists and the like are not among
# them, and FFmpeg may open no path or URL, so nothing but the opened file is ever read.
FORMATS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,avr,caf,eac3,epaf,flac,flv,iff,ircam,matroska,mov,mp3,mpeg,"
    "mpegts,nistsphere,ogg,pvf,sds,sox,tta,voc,w64,wav,wv"
)
OPTIONS = {"format_whitelist": FORMATS, "protocol_whitelist": "none"}
# A WAV's header says all that is needed, so FFmpeg need not study the sound before it starts.
WAV_OPTIONS = {"probesize": "32", "max_probe_packets": "0"}
# Large packets are quicker to read, but FFmpeg searches the first one slowly for other encodings.
WAV_PACKET_BYTES, LONG_WAV_PACKET_BYTES, LIVE_WAV_PACKET_BYTES = 1 << 13, 1 << 17, 1 << 10
LONG_WAV_BYTES = 1 << 22
# The length of these may be a guess, or that of one part of the file, so their packets are counted.
COUNTED = {"aac", "ac3", "amr", "eac3", "mp3", "ogg"}


class Block(NamedTuple):
    rate: int  # it can change, as can the channels, where recordings were joined
    samples: NDArray[np.float32]  # a column for each channel; full scale is 1


class Decoder:
    """The first sound track of an open file. `opened` makes one."""

    def __init__(self, file: io.BufferedReader, name: str, stack: ExitStack) -> None:
        self.name, self._file, self._stack = name, file, stack
        head, self._wav = containers.read_wav_header(file)
        self._pipe = None if file.seekable() else Pipe(file, head, self._wav)
        self._ogg: containers.OggEnd | None = None
        self._following = b""  # what comes after the size in a WAV's header
        if self._pipe:
            stack.callback(self._pipe.raise_what_stopped_it)
        elif self._wav:
            file.seek(min(len(head) + self._wav.size, file.seek(0, io.SEEK_END)))
            self._following = file.read(containers.LOOK_BYTES)
        elif head.startswith(b"OggS"):
            self._ogg = containers.read_ogg_end(file)
        self._open(0)
        self.rate = self._checked(self._codec.sample_rate)
        self._fifo, self._held = av.AudioFifo(), list[av.AudioFrame]()
        self._heard = self._lost = 0.0  # seconds: given out, and of that, silence for damage
        self._first_loss: float | None = None
        self._broken = False  # whether the packets ended in a fault

    def _open(self, offset: int) -> None:
        options = OPTIONS | {"skip_initial_bytes": str(offset)}
        if self._wav:
            size = LONG_WAV_PACKET_BYTES if self._wav.size > LONG_WAV_BYTES else WAV_PACKET_BYTES
            options |= WAV_OPTIONS | {
                "max_size": str(LIVE_WAV_PACKET_BYTES if self._pipe else size),
                "ignore_length": "1" if self._pipe or self._wav.runs_on(self._following) else "0",
            }
        if not self._pipe:
            # FFmpeg is given no name, so it judges by the content alone. Nor does it call back
            # into Python, where PyAV would swallow a Ctrl-C.
            options |= {"protocol_whitelist": "fd", "fd": str(self._file.fileno())}
            os.lseek(self._file.fileno(), 0, os.SEEK_SET)
        known = "wav" if self._wav else "ogg" if self._ogg else None  # which saves a search
        self._container = self._stack.enter_context(
            av.open(self._pipe or "fd:", "r", known, container_options=options)
        )
        require(self._container.streams.audio, f"{self.name}: holds no sound")
        self._track = self._container.streams.audio[0]
        self._codec = self._track.codec_context
        require(self._codec, f"{self.name}: its sound is in an unknown encoding")
        self._format, self._encoding = self._container.format.name, self._codec.name
        if self._encoding == "flac":
            self._codec.options = {"err_detect": "crccheck+explode"}
        self._tick = float(self._track.time_base)  # seconds in the unit of the packets' times
        self._ticks = self._track.duration or 0

    def _checked(self, rate: int) -> int:
        require(rate in RATES, f"{self.name}: its sample rate, {rate} Hz, cannot be right")
        return rate

    def _packets(self) -> Iterator[av.Packet]:
        position = 0
        while True:
            try:
                for packet in self._container.demux(self._track):
                    position = packet.pos or position
                    # A WAV's last packet is short whenever its size is not known.
                    self._broken |= packet.is_corrupt and not self._wav
                    yield packet
                return
            except av.FFmpegError:
                # FFmpeg gives up on joined Ogg files where the rate or the channels change.
                position = (self._ogg and containers.next_ogg_start(self._file, position)) or 0
                if not position:
                    self._broken = True
                    return
                self._container.close()
                self._open(position)

    def seconds(self) -> float:
        """The length, found without decoding."""
        stated = self._ticks * self._tick
        one_ogg = self._ogg and not self._ogg.chained  # whose last page gives the time
        if stated and (one_ogg or self._format not in COUNTED):
            return stated
        counted = sum(self._tick * (packet.duration or 0) for packet in self._packets())
        # The stated length leaves out the codec's padding, so it is the better where they agree.
        return stated if stated and abs(stated - counted) < 2 * SLACK_SECONDS else counted

    def seek(self, seconds: float) -> float:
        """Go to some time before `seconds`, as a codec needs a run-up, and return that time."""
        if seconds < 2 or (self._ogg and self._ogg.chained):  # each part has times of its own
            return 0.0
        origin = self._track.start_time or 0
        self._container.seek(origin + round((seconds - 1) / self._tick), stream=self._track)
        self._held = next(filter(None, map(self._decoded, self._packets())), [])
        return ((self._held[0].pts or 0) - origin) * self._tick if self._held else seconds

    def _decoded(self, packet: av.Packet) -> list[av.AudioFrame] | None:
        """None if the packet is damaged."""
        if self._encoding == "pcm_f24le" and packet.size:
            return [_from_24_of_32_bits(packet, self._codec)]
        if self._encoding == "vorbis" and (packet.pts or 0) + LONGEST_VORBIS_PACKET >= self._ticks:
            _mend_trim(packet, self._ticks)
        try:
            return self._codec.decode(packet)
        except av.FFmpegError:
            tag = bytes(packet).startswith((b"ID3", b"TAG"))  # between joined MP3 files
            return [] if tag else None

    def _frames(self) -> Iterator[av.AudioFrame]:
        """What can be decoded, with silence for what cannot, so that later times stay true."""
        slack = 0 if self._format == "flac" else SLACK_SECONDS  # FLAC numbers its samples
        due, lost = None, None  # the time of the next packet, and the seconds lost before it
        for packet in self._packets():
            start, length, frames = packet.pts, packet.duration or 0, self._decoded(packet)
            if start is None:
                start, length = due, length or sum(frame.samples for frame in frames or [])
            elif due is not None and slack < (start - due) * self._tick < MOST_GAP_SECONDS:
                lost = (lost or 0) + (start - due) * self._tick
            due = None if start is None else start + length
            if frames is None:
                lost = (lost or 0) + self._seconds_in_damaged(packet)
            elif frames:
                if lost is not None:  # only now, as what fails at the very end may be a tag
                    yield from self._silence(lost, frames[0])
                    lost = None
                yield from frames

    def _seconds_in_damaged(self, packet: av.Packet) -> float:
        """MP3 stores no times, and all that lies between two good frames comes as one packet."""
        if self._format == "mp3" and self._codec.bit_rate:
            return 8 * packet.size / self._codec.bit_rate
        return min((packet.duration or 0) * self._tick, MOST_GAP_SECONDS)

    def _silence(self, seconds: float, like: av.AudioFrame) -> Iterator[av.AudioFrame]:
        rate = self._checked(like.sample_rate)
        if self._first_loss is None:
            self._first_loss = self._heard + self._fifo.samples / rate
        self._lost += seconds
        for left in range(round(seconds * rate), 0, -rate):
            frame = av.AudioFrame(like.format, like.layout, min(left, rate))
            frame.sample_rate, frame.time_base = rate, like.time_base
            for plane in frame.planes:
                plane.update((b"\x80" if like.format.bits == 8 else b"\0") * plane.buffer_size)
            yield frame

    def blocks(self, whole: bool = True) -> Iterator[Block]:
        """The sound from here on. If that is the `whole` file, anything amiss is logged."""
        seconds, size = LIVE_BLOCK_SECONDS if self._pipe else BLOCK_SECONDS, 0
        padding = self._pipe.padding if self._pipe else 0
        for frame in chain(self._held, self._frames()):
            frame.pts = None  # or the FIFO would insist on unbroken times
            try:
                self._fifo.write(frame)
            except ValueError:  # another rate, or other channels
                yield from self._take(0)
                self._fifo, size = av.AudioFifo(), 0
                self._fifo.write(frame)
            if padding and (dropped := self._fifo.read(padding, partial=True)):
                padding -= dropped.samples
            size = size or round(seconds * self._checked(frame.sample_rate))
            while self._fifo.samples >= size:
                yield from self._take(size)
        yield from self._take(0)
        if whole and not (self._pipe and self._pipe.stopped_by):
            require(self._heard, f"{self.name}: holds no sound")
            if faults := list(self._faults()):
                log.warning("%s: %s", self.name, "; ".join(faults))

    def _take(self, count: int) -> Iterator[Block]:
        """`count` samples from the FIFO, or all of them for 0."""
        if frame := self._fifo.read(count):
            self._heard += frame.samples / frame.sample_rate
            yield Block(frame.sample_rate, _floats(frame, self.name))

    def _stated_seconds(self) -> float | None:
        """The length that the file gives for itself, if it gives one."""
        if self._wav:
            return self._wav.seconds
        if self._container.duration_estimation_method == "bitrate":
            return None
        if self._ticks or len(self._container.streams) > 1:  # a video may outlast its sound
            return self._ticks * self._tick
        return (self._container.duration or 0) / av.time_base

    def _faults(self) -> Iterator[str]:
        stated, read = self._stated_seconds(), f"{self._heard - self._lost:.1f} s"
        following = self._pipe.following if self._pipe else self._following
        if self._first_loss is not None:
            yield (
                f"damaged, first at {self._first_loss:.1f} s: read {read},"
                f" and put silence for {self._lost:.2f} s"
            )
        if stated and self._heard < stated - SLACK_SECONDS:
            yield f"cut short or damaged: read {read} of {stated:.1f} s"
        elif self._broken or (self._ogg and not self._ogg.marked):
            yield f"cut short or damaged: read {read}, and found no proper end"
        elif containers.ANOTHER_WAV.match(following):
            yield f"a second WAV is joined to it: read only the first, {read}"
        elif self._wav and stated and self._wav.runs_on(following):
            yield f"its header says {stated:.1f} s, but more follows: read all {read}"


def _mend_trim(packet: av.Packet, length: int) -> None:
    """FFmpeg trims the wrong number of samples off a Vorbis file that has one page of sound."""
    size = packet.duration or 0
    extra = (packet.pts or 0) + size - length
    if 0 <= extra <= size and packet.has_sidedata("skip_samples"):
        trim = packet.get_sidedata("skip_samples")
        trim.update(struct.pack("<IIxx", 0, extra))
        packet.set_sidedata(trim)


def _from_24_of_32_bits(packet: av.Packet, codec: av.AudioCodecContext) -> av.AudioFrame:
    """As `arecord -f S24_LE` writes. FFmpeg takes such a header for a rare kind of float."""
    count = packet.size // (4 * codec.channels) * codec.channels
    values = np.frombuffer(bytes(packet), "<i4", count) << 8
    frame = av.AudioFrame.from_ndarray(values[None], "s32", codec.layout)
    frame.sample_rate, frame.pts = codec.sample_rate, packet.pts
    return frame


def _floats(frame: av.AudioFrame, name: str) -> NDArray[np.float32]:
    values = frame.to_ndarray()
    values = values.T if frame.format.is_planar else values.reshape(frame.samples, -1)
    if values.dtype.kind == "f":
        require(np.isfinite(values).all(), f"{name}: holds samples that are not numbers")
        # Far past full scale, and safe to square.
        return np.clip(values, -1e6, 1e6).astype(np.float32, copy=False)
    floats = np.multiply(values, 2.0 ** (1 - frame.format.bits), dtype=np.float32)
    return floats - 1 if values.dtype.kind == "u" else floats


@contextmanager
def opened(path: PathLike) -> Iterator[Decoder]:
    """A file, or standard input for "-"."""
    name = name_of(path)
    try:
        with (
            open(0, "rb", closefd=False) if str(path) == "-" else Path(path).open("rb") as file,
            ExitStack() as stack,
        ):
            yield Decoder(file, name, stack)
    except av.FFmpegError:
        raise InputError(f"{name}: not a readable sound file, or a badly damaged one") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
