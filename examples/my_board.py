"""A board of one's own: an iCEBreaker with the microphone on PMOD 1B and only two LEDs.

PYTHONPATH=examples pulsear build --board my_board:MyBoard
"""

from typing import ClassVar

from amaranth.build import Attrs
from amaranth_boards.icebreaker import ICEBreakerPlatform

from pulsear.boards.board import Board, header


class MyBoard(Board, ICEBreakerPlatform):
    resources = (
        *ICEBreakerPlatform.resources,
        *header("43", "38", "34", "31", Attrs(PULLUP=1), Attrs(IO_STANDARD="SB_LVCMOS")),
    )
    leds: ClassVar = {"green": ("led_g", 0), "red": ("led_r", 0)}
    programmers: ClassVar = {"iceprog": ()}
