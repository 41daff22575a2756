"""Speed beside other libraries, on one thread, in CPU time. Run with OMP_NUM_THREADS=1.

    pip install minisom somoclu mosqito pyclustering
    python benchmarks/soundscape.py [loudness] [training] [legion] [--iso DIR]

Compilation is left out on both sides. Where nvcc is on PATH without the rest of CUDA, somoclu
installs without its core: take nvcc off PATH for the install.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from pulsear.golden.soundscape import habituation, legion, loudness, som, training
from pulsear.golden.soundscape.features import SIZE
from pulsear.golden.soundscape.model import Params
from pulsear.host.soundscape import oldoni

PARAMS = Params()
GRID = PARAMS.map.grid


def timed(job: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = job()
    return time.process_time() - start, result


def iso(folder: Path) -> None:
    signal = json.loads((folder / "test_signal_1.json").read_text())
    expected = np.loadtxt(folder / "test_signal_1.csv", encoding="utf-8-sig")
    total, specific = loudness.loudness(np.array([signal["third_octave_levels_25Hz_to_12500Hz"]]))
    print(
        f"ISO 532-1 signal 1: {total[0]:.3f} sone against {signal['total_sone']};"
        f" worst point off by {np.abs(specific[0] - expected).max():.4f} sone/Bark"
    )


def against_mosqito() -> None:
    from mosqito.sq_metrics.loudness.loudness_zwst._calc_slopes import _calc_slopes
    from mosqito.sq_metrics.loudness.loudness_zwst._main_loudness import _main_loudness

    # Its public functions take a signal. These two are its route from levels, given all at once.
    rng = np.random.default_rng(0)
    levels = rng.uniform(20, 80, (10_000, 1)) + rng.uniform(-20, 20, (10_000, 28))
    loudness.loudness(levels[:1])
    ours, (total, specific) = timed(lambda: loudness.loudness(levels))
    theirs, (their_total, their_specific) = timed(
        lambda: _calc_slopes(_main_loudness(levels.T, "free"))
    )
    off = np.abs(specific - their_specific.T)
    within = (off <= np.maximum(0.1, 0.05 * their_specific.T)).all(axis=1)
    print(
        f"loudness of {len(levels):,} random spectra: {ours:.3f} s, MoSQITo {theirs:.2f} s,"
        f" {theirs / ours:.0f} times; totals within {np.abs(total / their_total - 1).max():.2%};"
        f" {within.mean():.2%} agree at every point, the worst by {off.max():.4f} sone/Bark"
    )


def against_maps() -> None:
    from minisom import MiniSom
    from somoclu import Somoclu

    day = oldoni.synthetic(PARAMS, 86_400, np.random.default_rng(0))[1].seen
    usual = habituation.fit(day[::15], PARAMS.map.habituation)
    vectors = np.concatenate(list(map(usual, np.split(day, 24))))
    floats = vectors.astype(np.float32)

    def ours(some: Any = vectors) -> Any:
        return training.organise(some, GRID, PARAMS.map.radius, np.random.default_rng(0))

    def minisom(**settings: Any) -> Any:
        peer = MiniSom(
            GRID.rows, GRID.columns, SIZE, topology="hexagonal", random_seed=0, **settings
        )
        peer.random_weights_init(floats)
        peer.train(floats, len(floats), random_order=True)
        return peer.get_weights()

    def somoclu(epochs: int) -> Any:
        first = floats[np.random.default_rng(0).integers(len(floats), size=GRID.nodes)]
        peer = Somoclu(GRID.columns, GRID.rows, initialcodebook=first, gridtype="hexagonal")
        peer.train(floats, epochs=epochs)
        return peer.codebook

    ours(vectors[:100])
    jobs = {
        "pulsear": ours,
        "MiniSom, 1 epoch, defaults": minisom,
        "MiniSom, 1 epoch, rate falling to 0": lambda: minisom(
            decay_function="linear_decay_to_zero"
        ),
        "somoclu, 2 epochs": lambda: somoclu(2),
        "somoclu, 10 epochs (its default)": lambda: somoclu(10),
    }
    for name, job in jobs.items():
        seconds, weights = timed(job)
        weights = weights.reshape(-1, SIZE).astype(np.float32)
        squared = (np.square(weights).sum(axis=1) - 2 * floats @ weights.T).min(axis=1)
        error = som.distance(squared + np.einsum("ij,ij->i", floats, floats)).mean()
        print(f"{name:37} {seconds:6.2f} s, quantisation error {error:.4f}", flush=True)
    seconds, _ = timed(lambda: training.train(day, PARAMS, range(28)))
    print(f"{'pulsear with its cross-validation':37} {seconds:6.2f} s")


def against_pyclustering(duration: int = 1500) -> None:
    from pyclustering.nnet import conn_type
    from pyclustering.nnet.legion import legion_network

    stimulus = (GRID.spacing()[[11, 18, 81, 88]] <= 1).any(axis=0)
    array = legion.Legion(PARAMS.design().legion)
    array.run(stimulus, 1)
    ours, _ = timed(lambda: array.run(stimulus, round(duration / legion.STEP)))
    peer = legion_network(GRID.nodes, type_conn=conn_type.GRID_FOUR, ccore=True)
    assert peer._legion_network__ccore_legion_pointer, "its compiled core did not load"
    # One step a time unit is what its own examples take.
    theirs, _ = timed(lambda: peer.simulate(duration, duration, stimulus.astype(int).tolist()))
    print(
        f"LEGION, {GRID.nodes} oscillators for {duration} time units: {ours:.4f} s,"
        f" pyclustering's core {theirs:.2f} s, {theirs / ours:.0f} times"
    )


if __name__ == "__main__":
    parts = {"loudness": against_mosqito, "training": against_maps, "legion": against_pyclustering}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--iso", type=Path, help="the folder of ISO 532-1's test signal 1")
    arguments = parser.parse_args()
    if arguments.iso:
        iso(arguments.iso)
    for part in arguments.parts:
        parts[part]()
