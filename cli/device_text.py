"""A device's records and alerts, in words."""

from collections.abc import Mapping, Sequence
from typing import Any

WORDS = {
    "start": "{source} {motion}",
    "end": "{source} {motion}: over",
    "fault": "FAULT: {fault}",
    "cleared": "cleared: {fault}",
    "dropout": "DROPOUT: {seconds} s lost between the device and this computer",
}
BAR = 20  # characters for 100 dB


def describe_alerts(alerts: Sequence[Mapping[str, str]] | None) -> list[str]:
    """The lines for the `alerts` of a build's report. A core with no classes has None."""
    if alerts is None:
        return []
    if not alerts:
        return ["Nothing raises the alert pin."]
    return ["The alert pin rises for:", *(f"  {a['sound']}: {a['pin']}" for a in alerts)]


def describe(record: Mapping[str, Any]) -> str:
    if record["kind"] != "reading":
        mark = "  ALERT" if record["kind"] == "start" and record["alert"] else ""
        return f"{record['time_s']:9.2f} s  {WORDS[record['kind']].format(**record)}{mark}"
    level, firings = record["level_dbfs"], record["firings"]
    bar = "#" * round(BAR * (1 + level / 100))
    busiest = sorted(firings, key=firings.get, reverse=True)[:3]
    events = ", ".join(WORDS["start"].format(**event) for event in record["events"]) or "no event"
    return (
        f"{record['time_s']:9.2f} s  {level:6.1f} dBFS [{bar:{BAR}.{BAR}}]"
        f"  {sum(firings.values()):3} firings ({' '.join(busiest) or 'none'})"
        f"  {'; '.join(record['faults']) or events}{'  ALERT' if record['alert'] else ''}"
    )
