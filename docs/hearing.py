"""Draws the pictures of how-it-hears.md: `python docs/hearing.py [--model street]`.

Each shows what the golden model makes of one generated car. It also prints the events, so that
whoever redraws the pictures can see that they still tell the page's story.
"""

from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import click
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from pulsear import api
from pulsear.golden.approach.alert import VEHICLE
from pulsear.golden.approach.detector import Detector
from pulsear.golden.approach.layers import MOST_PULSES, THRESHOLD_BITS
from pulsear.golden.approach.model import LOGIT, Model
from pulsear.golden.approach.mso import SPEED_OF_SOUND
from pulsear.golden.approach.neurons import FIRED
from pulsear.golden.approach.params import Params
from pulsear.golden.device.table import RHYTHMS, rhythm_of
from pulsear.host.approach import alerts, locating
from pulsear.host.approach.scenes import motion, noises, pair, sources
from pulsear.host.approach.scenes.signals import at_level
from pulsear.host.audio import quantise

Streams = dict[str, NDArray]

RATE, SECONDS = 46_875, 12
UNSEEN = 4  # s of sound before the pictures begin, in which the detector's delay lines fill
TIME = np.arange(SECONDS * RATE) / RATE
CAR = motion.Track(speed=50 / 3.6, distance=3, closest_s=7)
SPACING = 0.12  # m
BAND_HZ, LAG_S = 1000, 0.8  # the band, and the LSO's comparison, that the pictures single out
RHYTHM_STEP_S = 2**20 / 12e6
RED, BLUE, GREEN, GREY, INK = "#c62828", "#1565c0", "#2e7d32", "#8a8f94", "#263238"
ANSWERS = {"no vehicle": GREY, "approaching": RED, "steady": GREEN, "receding": BLUE}
SIGNED = LinearSegmentedColormap.from_list("signed", [BLUE, "white", RED], 31)
SHADES = LinearSegmentedColormap.from_list("shades", ["white", INK], 16)
STYLE = {
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "image.aspect": "auto",
    "image.origin": "lower",
    "image.interpolation": "nearest",
}


def street() -> tuple[NDArray[np.int16], NDArray[np.int16]]:
    """The car over distant traffic, as one microphone hears it and as two do."""
    rng, samples = np.random.default_rng(0), (UNSEEN + SECONDS) * RATE
    track = replace(CAR, closest_s=UNSEEN + CAR.closest_s)
    car = motion.move(sources.vehicle(rng, samples, RATE, CAR.speed), RATE, track)
    car = at_level(car, RATE, 68)
    traffic = [at_level(noises.traffic(rng, samples, RATE), RATE, 50) for _ in range(2)]
    microphones = pair.Pair(SPACING, echoes=-10)
    angles = pair.angles(track, np.arange(samples) / RATE, from_behind=True)
    both = microphones.hear(rng, car, RATE, angles)
    return quantise(car + traffic[0]), quantise(both + microphones.together(*traffic))


def seen(rows: NDArray) -> NDArray:
    """The part of a stream that the pictures show."""
    return rows[len(rows) * UNSEEN // (UNSEEN + SECONDS) :]


def timeline(heights: Sequence[float]) -> tuple[Figure, list[Axes]]:
    """Panels so many inches high over one time axis, with the car's closest moment marked."""
    height = sum(heights) + 0.7
    figure = Figure(figsize=(8.5, height))
    # The same margins in every picture, so that their times line up down the page.
    gap = 0.4 / np.mean(heights)
    figure.subplots_adjust(0.2, 0.55 / height, 0.83, 1 - 0.3 / height, hspace=gap)
    grid = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
    panels = list(grid[:, 0])
    for axes in panels:
        axes.axvline(CAR.closest_s, color="black", linestyle="--", linewidth=1, zorder=5)
    seconds = range(SECONDS + 1)
    labels = [f"{n}\ncar is closest" if n == CAR.closest_s else str(n) for n in seconds]
    labels[0] = "0\nseconds"
    panels[-1].set_xticks(seconds, labels)
    panels[-1].set_xlim(0, SECONDS)
    return figure, panels


def colour_key(axes: Axes, image: ScalarMappable, **options: Any) -> Colorbar:
    return axes.figure.colorbar(image, axes.inset_axes((1.02, 0, 0.025, 1)), **options)


def times(rows: NDArray) -> NDArray:
    return np.linspace(0, SECONDS, len(rows) + 1)[1:]


def band_near(params: Params, hertz: float) -> int:
    return int(np.argmin(abs(np.array(params.bank.centres) - hertz)))


def pitch_axis(axes: Axes, params: Params) -> None:
    low, high = params.bank.low, params.bank.high
    names = {low: f"low, {low:,.0f} Hz", BAND_HZ: f"{BAND_HZ:,} Hz", high: f"high, {high:,.0f} Hz"}
    axes.set_yticks([band_near(params, hertz) + 0.5 for hertz in names], list(names.values()))


def draw_sound(samples: NDArray) -> Figure:
    figure, (road, sound) = timeline([1.3, 1.5])
    road.plot(TIME[::500], np.hypot(CAR.along(TIME[::500]), CAR.distance), color=INK)
    road.set(title="How far away the car is", ylabel="metres", ylim=(0, None))
    slices = samples.reshape(500, -1)
    sound.fill_between(times(slices), slices.min(axis=1), slices.max(axis=1), color=INK, lw=0)
    sound.set(title="What the microphone hears", ylabel="air pressure", yticks=[])
    return figure


def draw_bands(samples: NDArray, streams: Streams, params: Params) -> Figure:
    def excerpt(wave: NDArray, rate: float) -> tuple[NDArray, NDArray]:
        part = wave[round(CAR.closest_s * rate) :][: round(0.02 * rate)]
        return np.arange(len(part)) / rate * 1000, part / abs(part).max()

    figure = Figure(figsize=(8.5, 3.2), layout="constrained")
    axes = figure.subplots()
    waves = {"the whole sound": excerpt(samples, RATE)}
    for name, hertz in {"high": 3000, "middle": BAND_HZ, "low": 250}.items():
        band = streams["bank"][:, band_near(params, hertz)]
        waves[f"a {name} band,\nnear {hertz:,} Hz"] = excerpt(band, params.bank_rate)
    for row, (milliseconds, wave) in enumerate(waves.values()):
        axes.plot(milliseconds, 0.42 * wave - row, color=BLUE if row else INK, linewidth=1)
    axes.set_yticks(-np.arange(len(waves)), list(waves))
    axes.set(xlabel="milliseconds", xlim=(0, 20), xticks=range(0, 21, 5))
    axes.set_title("A moment of the sound, and three of its bands, each scaled to fit")
    return figure


def draw_pulses(streams: Streams, params: Params) -> Figure:
    figure, (one, every) = timeline([1.3, 2.2])
    counts = streams["pulses"]
    one.plot(times(counts), counts[:, band_near(params, BAND_HZ)], color=INK, drawstyle="steps")
    one.set(title=f"One band, near {BAND_HZ:,} Hz", ylabel="pulses\nin a step", ylim=(0, None))
    image = every.imshow(counts.T, cmap=SHADES, extent=(0, SECONDS, 0, counts.shape[1]))
    every.set_title(f"All {counts.shape[1]} bands: darker is louder")
    pitch_axis(every, params)
    colour_key(every, image, label="pulses in a step")
    return figure


def draw_lso(streams: Streams, params: Params) -> Figure:
    lso, channels, band = params.lso, params.bank.channels, band_near(params, BAND_HZ)
    array = [lso.delay[b] - lso.delay[a] for a, b, _ in lso.compare].index(LAG_S)
    now, before, _ = lso.compare[array]
    traces = streams["traces"].reshape(-1, channels, len(lso.delay))[:, band]
    positions = streams["lso"].reshape(-1, channels, len(lso.compare))[..., array]
    rungs = positions - len(lso.ladder()) / 2
    limit, meanings = 16, ["quieter", "the same", "louder"]

    figure, (levels, one, every) = timeline([1.4, 1.4, 2])
    levels.plot(times(traces), traces[:, now], color=INK, label="now")
    levels.plot(times(traces), traces[:, before], color="#ef8f00", label=f"{LAG_S} s earlier")
    levels.set(title="The two levels that one LSO array compares", ylabel="pulse rate", yticks=[])
    levels.set_ylim(0)
    levels.legend(loc="upper left")
    for colour, side in (RED, np.maximum), (BLUE, np.minimum):
        one.fill_between(times(rungs), side(rungs[:, band], 0), color=colour, step="pre", lw=0)
    one.set(title=f"Its answer: now, compared with {LAG_S} s earlier", ylim=(-24, 24))
    one.set_yticks([-limit, 0, limit], meanings)
    extent = 0, SECONDS, 0, channels
    image = every.imshow(rungs.T, cmap=SIGNED, vmin=-limit, vmax=limit, extent=extent)
    every.set_title("That comparison in every band")
    pitch_axis(every, params)
    colour_key(every, image).set_ticks([-limit, 0, limit], labels=meanings)
    return figure


def draw_layers(streams: Streams, model: Model) -> Figure:
    """The first and the last hidden layer, with a row for each neuron."""
    pulses = np.clip(streams["layers"] >> THRESHOLD_BITS, 0, MOST_PULSES)
    first, *_, last, _ = model.design.stage("drive").design.layers
    shown = {
        f"First layer: {first.size} neurons, each hearing a few bands": pulses[:, : first.size],
        f"Last layer: {last.size} neurons, each hearing all bands": pulses[:, -last.size :],
    }
    figure, panels = timeline([2, 2])
    for axes, (title, counts) in zip(panels, shown.items(), strict=True):
        before = times(counts) < CAR.closest_s
        order = np.argsort(counts[before].mean(axis=0) - counts[~before].mean(axis=0))
        image = axes.imshow(
            counts.T[order], cmap=SHADES, vmin=0, vmax=6, extent=(0, SECONDS, 0, 1),
            interpolation="antialiased",
        )  # fmt: skip
        axes.set_title(title)
        kinds = [f"neurons busier\nas it {moves}" for moves in ("goes", "comes")]
        axes.set_yticks([0.12, 0.88], kinds)
        key = colour_key(axes, image, label="pulses in a step")
        key.set_ticks([0, 3, 6], labels=["0", "3", "6+"])
    return figure


def draw_conp(streams: Streams, model: Model) -> Figure:
    """The vehicle's group. Its neuron 0 is the gate, which does not compete."""
    params = model.params
    group, rounds = list(params.sources).index(VEHICLE), params.conp.rounds
    shape = -1, rounds, params.groups, 1 + params.conp.neurons
    scores = streams["drive"].reshape(shape)[:, 0, group, 1:] / LOGIT
    fired = (streams["conp"].reshape(shape)[:, :, group, 1:] & FIRED).any(axis=1)
    labels = model.weights["labels"].reshape(params.groups, -1)[group]
    names = [model.classes[label - 1].motion if label else "no vehicle" for label in labels]

    figure, (evidence, firings) = timeline([2, 1.4])
    for row, (name, colour) in enumerate(ANSWERS.items()):
        neuron = names.index(name)
        evidence.plot(times(scores), scores[:, neuron], color=colour, label=name)
        firings.vlines(times(fired)[fired[:, neuron]], row - 0.35, row + 0.35, color=colour, lw=1)
    evidence.set(title="The score of each answer", ylabel="higher is likelier", yticks=[])
    evidence.legend(loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1, fontsize=10)
    firings.set(title="Which answer's neuron fires", ylim=(len(ANSWERS) - 0.4, -0.6))
    firings.set_yticks(range(len(ANSWERS)), list(ANSWERS))
    return figure


def draw_events(events: list[alerts.Event], model: Model) -> Figure:
    figure, (lanes, pin) = timeline([1.2, 0.9])
    names = [f"{VEHICLE} {motion}" for motion in list(ANSWERS)[1:]]
    names = list(dict.fromkeys(names + [f"{each.source} {each.motion}" for each in events]))
    time = TIME[::50]
    high = np.zeros(len(time), bool)
    for event in events:
        row = names.index(f"{event.source} {event.motion}")
        length = event.end_s - event.start_s
        lanes.barh(row, length, 0.7, event.start_s, color=ANSWERS[event.motion])
        if alerts.Pin.of_model(model).raises(event):
            rhythm = np.array(list(RHYTHMS[rhythm_of(event.source)].steps)) == "#"
            during = (event.start_s <= time) & (time < event.end_s)
            steps = ((time[during] - event.start_s) / RHYTHM_STEP_S).astype(int)
            high[during] = rhythm[steps % len(rhythm)]
    lanes.set(title="Events", ylim=(len(names) - 0.4, -0.6))
    lanes.set_yticks(range(len(names)), names)
    pin.fill_between(time, high, color=INK, step="post")
    pin.set(title="The alert pin", ylim=(-0.1, 1.1))
    pin.set_yticks([0, 1], ["motor off", "motor on"])
    return figure


def draw_mso(samples: NDArray, params: Params) -> Figure:
    """The MSO has no weights, so any model's parameters will do."""
    track = locating.Track.of(params.changed({"pair.spacing": SPACING}), [samples])
    leads = track.cosines * SPACING / SPEED_OF_SOUND * 1000  # ms
    figure, (neurons, bearing) = timeline([2, 1.6])
    matches, found = seen(track.correlations), seen(track.bearings)
    time = times(found)
    mesh = neurons.pcolormesh(time, leads, matches.T, cmap=SHADES, vmin=0)
    neurons.set_title("The MSO: a row for each delay between the microphones")
    most = SPACING / SPEED_OF_SOUND * 1000
    first = [f"{which} microphone\nfirst, by {most:.2f} ms" for which in ("rear", "front")]
    neurons.set_yticks([-most, 0, most], [first[0], "both at once", first[1]])
    colour_key(neurons, mesh).set_ticks(mesh.get_clim(), labels=["no match", "best match"])
    truth = np.degrees(pair.angles(CAR, time, from_behind=True))
    bearing.plot(time, truth, color="#ef8f00", linewidth=3, label="where the car is")
    bearing.plot(time, found, ".", color=INK, markersize=3, label="found")
    bearing.set(title="The bearing", ylim=(190, -10))
    bearing.set_yticks([0, 90, 180], ["ahead, 0°", "beside, 90°", "behind, 180°"])
    bearing.legend(loc="lower right", markerscale=2)
    return figure


def draw_lm2(samples: NDArray) -> Figure:
    """The paper's network refreshes one band on each sample."""
    model = api.load_model("paper")
    params, detector = model.params, Detector(model)
    band, side = band_near(params, BAND_HZ), params.lso.side
    seconds = [detector.trace(second)["lso"] for second in np.split(samples, SECONDS)]
    positions = np.concatenate(seconds)[band :: params.bank.channels, 0]
    moments = {"Growing louder, as the car comes": -0.4, "Growing quieter, as it goes": 0.8}
    figure = Figure(figsize=(8.5, 3.2), layout="constrained")
    panels, neurons = figure.subplots(2, sharex=True), np.arange(-side, side + 1)
    for axes, (title, since) in zip(panels, moments.items(), strict=True):
        position = positions[round((CAR.closest_s + since) / SECONDS * len(positions))]
        marked = set(model.design.lm2.table[position]) - {model.design.lm2.centre}
        rows = [
            (neurons, params.lso.firing()[position], INK),
            (neurons[1:-1], [n in marked for n in range(len(neurons) - 2)], RED),
        ]
        for row, (places, firing, colour) in enumerate(rows):
            fill = np.where(firing, colour, "white")
            axes.scatter(places, np.full(len(places), row), 55, fill, edgecolors=GREY, lw=0.6)
        for neuron in marked:
            place, arrow = neurons[1 + neuron], {"arrowstyle": "->", "color": RED}
            axes.annotate("", (place, 0.85), (place, 0.15), arrowprops=arrow)
        axes.set(title=title, ylim=(1.6, -0.6), xlim=(-side - 1, side + 1), xticks=[])
        axes.set_yticks([0, 1], ["LSO", "LM2"])
        axes.spines[:].set_visible(False)
    panels[-1].set_xlabel(
        "Each circle is a neuron of one band, and a filled one is firing.\n"
        "LM2 marks where the LSO's firing stops, counting outwards from the middle."
    )
    return figure


def save(figure: Figure, path: Path) -> None:
    """With a palette, which makes the file a third of the size."""
    figure.savefig(buffer := BytesIO(), dpi=100)
    picture = Image.open(buffer).convert("RGB")
    picture.quantize(128, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


@click.command(help=__doc__)
@click.option("--model", "name", default="street", help="A model with a CONP group for vehicles.")
def main(name: str) -> None:
    matplotlib.rcParams.update(STYLE)
    model = api.load_model(name)
    if VEHICLE not in model.params.sources:
        raise click.UsageError(f"{name} has no CONP group of its own for vehicles")
    mono, stereo = street()
    streams, tracker = Detector(model).trace(mono), alerts.Tracker(model)
    events = sorted(alerts.ended(tracker.hear(streams[model.design.output])) + tracker.open())
    events = [
        event._replace(start_s=event.start_s - UNSEEN, end_s=event.end_s - UNSEEN)
        for event in events
        if event.end_s > UNSEEN
    ]
    streams, mono = {stream: seen(rows) for stream, rows in streams.items()}, seen(mono)
    for event in events:
        print(f"{event.start_s:5.2f} to {event.end_s:5.2f} s: {event.source} {event.motion}")
    figures = {
        "sound": draw_sound(mono),
        "bands": draw_bands(mono, streams, model.params),
        "pulses": draw_pulses(streams, model.params),
        "lso": draw_lso(streams, model.params),
        "layers": draw_layers(streams, model),
        "conp": draw_conp(streams, model),
        "events": draw_events(events, model),
        "mso": draw_mso(stereo, model.params),
        "lm2": draw_lm2(mono),
    }
    for stage, figure in figures.items():
        save(figure, Path(__file__).with_name(f"hearing-{stage}.png"))


if __name__ == "__main__":
    main()
