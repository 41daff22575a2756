from pulsear.cli.group import Commands

command = Commands("reproduce", package=__name__, help="Repeat a paper's experiment.")
