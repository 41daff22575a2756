from pulsear.cli.group import Commands

command = Commands(
    "soundscape", package=__name__, help="Learn what is usual for a place, and flag what is not."
)
