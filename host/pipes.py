"""A pipe as FFmpeg reads it: as its bytes arrive, past a WAV header's size, and until Ctrl-C."""

import io
from collections.abc import Generator, Iterator

from pulsear.host.containers import LOOK_BYTES, WavHeader

PIECE_BYTES = 1 << 15
# FFmpeg gives nothing until it has searched this much of a PCM WAV for other encodings. At 16 kHz
# that would take 2 s to arrive, so it is given zeros to search.
SEARCHED_BYTES = 1 << 16


class Pipe:
    """`head` is what has been read from `file` already.

    Attributes:
        stopped_by: what ended the reading early, such as Ctrl-C. PyAV would swallow it, so the
            pipe just ends, and its owner raises this once the sound so far has been heard.
        padding: how many samples at the start are those zeros, for its owner to drop.
        following: the bytes that came after the size in a WAV's header.
    """

    def __init__(self, file: io.BufferedReader, head: bytes, wav: WavHeader | None) -> None:
        self.stopped_by: BaseException | None = None
        self.following = b""
        self.padding = (
            SEARCHED_BYTES // wav.pcm_frame_bytes + 1 if wav and wav.pcm_frame_bytes else 0
        )
        # Ctrl-C can strike as a function is entered, before its `try`. A generator is entered
        # inside one.
        reader = self._reader(self._pieces(file, head, wav))
        next(reader)
        self.read = reader.send

    def raise_what_stopped_it(self) -> None:
        if self.stopped_by:
            raise self.stopped_by

    def _pieces(
        self, file: io.BufferedReader, head: bytes, wav: WavHeader | None
    ) -> Iterator[bytes]:
        yield head + bytes(self.padding * wav.pcm_frame_bytes if wav else 0)
        left = wav.size if wav else 0
        while wav:
            while left > 0 and (piece := file.read1(min(left, PIECE_BYTES))):
                left -= len(piece)
                yield piece
            self.following = file.read(LOOK_BYTES)
            if not (wav.unfinished and self.following.startswith(head)):
                if not wav.runs_on(self.following):
                    return
                yield self.following
                break
            yield (piece := self.following[len(head) :])  # a recorder began again with its header
            left = wav.size - len(piece)
        while piece := file.read1(PIECE_BYTES):
            yield piece

    def _reader(self, pieces: Iterator[bytes]) -> Generator[bytes, int, None]:
        try:
            wanted = yield b""
            for piece in pieces:
                while piece:
                    part, piece = piece[:wanted], piece[wanted:]
                    wanted = yield part
            while True:
                yield b""
        except GeneratorExit:
            raise
        except BaseException as error:
            self.stopped_by = error
        while True:
            yield b""
