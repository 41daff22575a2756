"""A device's records, in words."""

from collections.abc import Mapping
from typing import Any

WORDS = {
    "start": "{source} {motion}",
    "end": "{source} {motion}: over",
    "fault": "FAULT: {fault}",
    "cleared": "cleared: {fault}",
    "dropout": "DROPOUT: {seconds} s lost between the device and this computer",
}
BAR = 20  # characters for 100 dB


def describe(record: Mapping[str, Any]) -> str:
    if record["kind"] != "reading":
        return f"{record['time_s']:9.2f} s  {WORDS[record['kind']].format(**record)}"
    level, firings = record["level_dbfs"], record["firings"]
    bar = "#" * round(BAR * (1 + level / 100))
    busiest = sorted(firings, key=firings.get, reverse=True)[:3]
    event = "{source} {motion}".format(**record) if "source" in record else "no event"
    return (
        f"{record['time_s']:9.2f} s  {level:6.1f} dBFS [{bar:{BAR}.{BAR}}]"
        f"  {sum(firings.values()):3} firings ({' '.join(busiest) or 'none'})"
        f"  {'; '.join(record['faults']) or event}"
    )
