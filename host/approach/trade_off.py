"""The plot of what a higher sensitivity finds against what it costs."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from pulsear.host import plots
from pulsear.host.files import PathLike

CURVES = {"warned": "Warned", "sirens_found": "Sirens found", "wrong_way": "Wrong way"}


def plot(rows: Sequence[Mapping[str, Any]], chosen: float, path: PathLike) -> None:
    """`rows` hold the scores at each `sensitivity`; `chosen` is the model's own."""
    figure = Figure(figsize=(9, 4), layout="constrained")
    by_setting, by_cost = figure.subplots(1, 2)

    def percent(name: str, part: str = "share") -> list[float]:
        return [100 * row[name][part] for row in rows]

    settings = [row["sensitivity"] for row in rows]
    own = settings.index(chosen)
    for n, (name, label) in enumerate({**CURVES, "false_alerts": "False alerts"}.items()):
        if not rows[0][name]["of"]:
            continue
        colour, values = f"C{n}", percent(name)
        by_setting.plot(settings, values, ".-", color=colour, label=label)
        bounds = percent(name, "low"), percent(name, "high")
        by_setting.fill_between(settings, *bounds, color=colour, alpha=0.15, linewidth=0)
        if name in CURVES and rows[0]["false_alerts"]["of"]:
            costs = percent("false_alerts")
            by_cost.plot(costs, values, ".-", color=colour)
            by_cost.plot(costs[own], values[own], "o", color=colour, markeredgecolor="black")
    by_setting.axvline(chosen, color="black", linestyle=":", label="This model")
    by_setting.set(xlabel="Sensitivity", ylabel="%, with 95% interval", ylim=(-2, 102))
    by_cost.set(xlabel="False alerts, % of 5 s windows", ylabel="%", ylim=(-2, 102))
    for axes in (by_setting, by_cost):
        axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=5, frameon=False)
    plots.save(figure, path)
