"""Figures 5 to 7 of Iwasa et al.: the pass-by, and what the level difference extractor gives."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from pulsear.golden.approach.model import Model
from pulsear.host import audio
from pulsear.host.approach import iwasa
from pulsear.host.approach.figures import Summary

Panel = tuple[str, Summary, float, float]  # a title, a run, and the seconds from and to


def pass_by() -> Figure:
    """Figure 5, with the level that equation (13) gives beneath it."""
    figure = Figure((7, 5), layout="constrained")
    figure.suptitle(f"Figure 5: the source passes the microphone at {iwasa.SPEED:g} m/s")
    road, level = figure.subplots(2)
    times = np.array([0, 0.5, 1]) * iwasa.SECONDS
    along = iwasa.SPEED * (times - iwasa.SECONDS / 2)
    road.plot(along, [iwasa.DISTANCE] * len(along), ">-", label="source")
    road.plot(0, 0, "ko", label="microphone")
    for time, metres in zip(times, along, strict=True):
        road.plot([0, metres], [0, iwasa.DISTANCE], ":", color="0.5")
        road.text(metres, 1.1 * iwasa.DISTANCE, f"{time:g} s", ha="center")
    road.set(xlabel="m along the road", ylabel="m across", ylim=(-0.2, 1.4 * iwasa.DISTANCE))
    road.legend(loc="lower right")

    rate = 100
    gain = iwasa.pass_by(np.ones(round(iwasa.SECONDS * rate)), rate) / iwasa.PEAK
    level.plot(np.arange(len(gain)) / rate, 20 * np.log10(gain))
    level.set(xlabel="s", ylabel="dB from the closest point")
    return figure


def _patterns(title: str, rows: Sequence[Sequence[Panel]]) -> Figure:
    figure = Figure((3.2 * len(rows[0]) + 1, 5.5), layout="constrained")
    figure.suptitle(title)
    grid = figure.subplots(len(rows), len(rows[0]), sharex=True, sharey=True)
    greys = PowerNorm(0.5, 0, 0.3)  # a siren spreads its pulses thinly over many neurons
    panels = [panel for row in rows for panel in row]
    for axes, (name, run, start, end) in zip(grid.flat, panels, strict=True):
        first, last = (round(run.columns * time / iwasa.SECONDS) for time in (start, end))
        shares, _ = run.pattern(slice(first, last))
        half, centres = shares.shape[1] / 2, run.model.params.bank.centres
        extent = -half, half, -0.5, len(shares) - 0.5
        image = axes.imshow(shares, "Greys", greys, aspect="auto", origin="lower", extent=extent)
        axes.set_title(f"{name}, {start:g} to {end:g} s")
        axes.set_yticks(range(0, len(centres), 3), [f"{hz:.0f}" for hz in centres[::3]])
    figure.supxlabel("LM2 neuron")
    figure.supylabel("channel, Hz")
    figure.colorbar(image, ax=grid, label="share of steps with a pulse", extend="max")
    return figure


def runs(model: Model) -> dict[str, Summary]:
    """Each synthetic source as it passes, through the fixed-point model."""
    rate, rng = model.params.sample_rate, np.random.default_rng(0)
    sounds = {name: iwasa.pass_by(iwasa.standing(name, rate, rng), rate) for name in iwasa.SOURCES}
    return {name: Summary(model, [audio.quantise(sound)]) for name, sound in sounds.items()}


def draw(passes: Mapping[str, Summary]) -> list[Figure]:
    """Figures 5, 6 and 7."""
    seconds = [("police", passes["police"], start, start + 1) for start in range(4)]
    halves = [[(name, run, start, start + 2) for name, run in passes.items()] for start in (0, 2)]
    return [
        pass_by(),
        _patterns("Figure 6: the police car, a second at a time", [seconds[:2], seconds[2:]]),
        _patterns("Figure 7: each source approaching (above) and moving away (below)", halves),
    ]
