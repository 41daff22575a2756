from pulsear.cli.group import Commands

command = Commands("music", package=__name__, help="Speech or music, notes, and braille music.")
