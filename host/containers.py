"""Where a WAV or an Ogg file says that it ends.

FFmpeg decodes both, but does not tell whether it met that end, stopped short of it or left sound
behind it.
"""

import io
import mmap
import os
import re
import struct
from typing import NamedTuple

LOOK_BYTES = 4096  # past the end of a WAV's sound; less than this can only be padding
MOST_HEADER_BYTES = 16 << 20
MOST_PAGE_BYTES = 65_307  # of an Ogg file
PCM, EXTENSIBLE = 1, 0xFFFE  # encodings; the second is followed by the real one
# A chunk's name and a size under 64 MB, after a byte of padding at most; or the start of a tag.
NOT_SOUND = re.compile(rb"\0?([\w ]{4}...[\0-\3]|ID3[\2-\4]|TAG|APETAGEX)", re.DOTALL)
ANOTHER_WAV = re.compile(rb"\0?(RIFF|RF64)....WAVE", re.DOTALL)


class WavHeader(NamedTuple):
    size: int  # of the sound, in bytes
    bytes_per_second: int
    pcm_frame_bytes: int  # of one sample of every channel, or 0 if the sound is not plain integers

    @property
    def unfinished(self) -> bool:
        """A program that cannot know the size yet writes 0, or about 2 or 4 GiB."""
        return not self.size or min(abs(self.size - (n << 31)) for n in (1, 2)) <= 1 << 16

    @property
    def seconds(self) -> float | None:
        known = self.bytes_per_second and not self.unfinished
        return self.size / self.bytes_per_second if known else None

    def runs_on(self, following: bytes) -> bool:
        """Whether the LOOK_BYTES that follow the stated size are more sound."""
        if self.unfinished and self.size:
            return bool(following)
        if ANOTHER_WAV.match(following) or NOT_SOUND.match(following):
            return False
        return len(following) >= (LOOK_BYTES if self.size else 1)


def read_wav_header(file: io.BufferedReader) -> tuple[bytes, WavHeader | None]:
    """Read up to the first sample of a WAV. Returns the bytes too, as a pipe cannot go back."""
    head, chunks = bytearray(file.read(12)), dict[bytes, bytes]()
    while ANOTHER_WAV.match(head):
        head += (start := file.read(8))
        name, size = start[:4], int.from_bytes(start[4:], "little")
        if name == b"data":
            if b"ds64" in chunks:  # RF64 keeps its sizes there, in 64 bits
                size = int.from_bytes(chunks[b"ds64"][8:16], "little")
            form = chunks.get(b"fmt ", b"").ljust(26, b"\0")
            encoding, pace, frame_bytes, extended = struct.unpack_from("<H6xIH10xH", form)
            pcm = (extended if encoding == EXTENSIBLE else encoding) == PCM
            return bytes(head), WavHeader(size, pace, frame_bytes * pcm)
        if not name.strip(b"\0") or len(head) + size > MOST_HEADER_BYTES:
            break
        chunks[name] = file.read(size + size % 2)
        head += chunks[name]
    return bytes(head), None


class OggEnd(NamedTuple):
    marked: bool  # the last page is whole, and says that it is the last
    chained: bool  # it belongs to another recording than the first page does


def read_ogg_end(file: io.BufferedReader) -> OggEnd:
    file.seek(14)
    first_serial = file.read(4)
    file.seek(max(0, file.seek(0, os.SEEK_END) - MOST_PAGE_BYTES))
    page = file.read()
    page = page[page.rfind(b"OggS\0") :]
    if len(page) < 27:
        return OggEnd(False, False)
    flags, serial, segments = struct.unpack_from("<5xB8x4s8xB", page)
    whole = len(page) >= 27 + segments + sum(page[27 : 27 + segments])
    return OggEnd(whole and bool(flags & 4), serial != first_serial)


def next_ogg_start(file: io.BufferedReader, position: int) -> int | None:
    """Where the first page of another recording lies, after a position."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        found = content.find(b"OggS\0\2", position + 1)
    return found if found > 0 else None
