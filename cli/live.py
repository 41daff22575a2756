"""Ending a live stream from the keyboard."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def ctrl_c_ends_input() -> Iterator[None]:
    """Make Ctrl-C the end of standard input, and an interruption only once the block is done.

    So all that was heard is reported, wherever the program was. A second Ctrl-C acts at once.
    """
    pressed, before = False, signal.getsignal(signal.SIGINT)

    def end_input(*_: object) -> None:
        nonlocal pressed
        pressed = True
        signal.signal(signal.SIGINT, before)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # a waiting read is retried, and finds the end

    if before is signal.default_int_handler:  # a background job ignores the key
        signal.signal(signal.SIGINT, end_input)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if pressed:
            raise KeyboardInterrupt
