"""The equations in floating point, short and slow."""

import numpy as np

from pulsear.golden.soundscape import loudness


def masked(core):
    """Specific loudness, by walking down the slopes in steps of 0.001 Bark."""
    height, out = 0.0, []
    for step in range(24_000):
        band = np.searchsorted(loudness.EDGES * 100, step, "right")
        if height > core[band]:
            height -= (
                loudness.SLOPES[(loudness.SLOPES[:, 0] < height).argmax(), min(band, 8)] / 1000
            )
        height = max(height, core[band])
        out.append(height)
    return np.array(out[99::100])


def gaussian(offsets, scale):
    taps = np.exp(-(offsets**2) / (2 * scale**2))
    return taps / taps.sum()


def features(cochleagram, params):
    """Of the last second."""
    c, bark = np.log(1 + cochleagram / params.knee), np.arange(48) / 2

    def blur(row, scale):
        return np.array([gaussian(bark - centre, scale) @ row for centre in bark])

    loud, contrast, onset = params.gains
    out = [loud * blur(c[-1], s) for s in params.intensity]
    out += [contrast * (blur(c[-1], s) - blur(c[-1], 2 * s)) for s in params.spectral]
    before = [gaussian(np.arange(13), s) @ c[::-1][:13] for s in params.temporal]
    out += [onset * np.maximum(blur(c[-1] - b, 0.5), 0) for b in before]
    return np.concatenate(out)


def dynamic_learning(weights, vectors, grid, params, t1, t2):
    weights, places, learning, found = weights.astype(float), grid.places(), False, []
    for x in vectors:
        distances = np.linalg.norm(weights - x, axis=1)
        best = distances.argmin()
        learning = distances[best] > (t2 if learning else t1)
        found.append((best, distances[best], learning))
        for node, place in enumerate(places):
            apart = np.linalg.norm(place - places[best])
            anchored = params.anchors and node != best and node // grid.columns % 2 == 0
            if learning and apart < 2.01 and not anchored:
                h = params.rate * np.exp(-(apart**2) / (2 * params.radius**2))
                weights[node] += h * (x - weights[node])
    return weights, np.array(found)


def margins(distances, share, order):
    """Each similarity over its threshold: a node is stimulated above 1."""
    best = np.pad(1 / distances.min(axis=1), (order - 1, 0), "edge")
    return 1 / distances / (share * np.convolve(best, np.ones(order) / order, "valid"))[:, None]


def legion(neighbours, stimulus, p, time, dt=0.025):
    """Wang and Terman's equations by Euler's method. Returns who is active, every 0.25."""
    rng = np.random.default_rng(0)
    x, y, z, active = np.full(len(stimulus), -2.0), np.zeros(len(stimulus)), 0.0, []
    links = neighbours * np.outer(stimulus, stimulus)
    weights = p.coupling * links / np.maximum(links.sum(axis=1, keepdims=True), 1)
    for step in range(round(time / dt)):
        if step % round(0.25 / dt) == 0:
            drive = np.where(stimulus, p.stimulus + rng.choice([-1, 1], len(x)) * p.noise, p.rest)
            active.append(x > p.theta_z)
        s = weights @ (x > p.theta_x) - p.inhibition * (z > p.theta_z)
        z += dt * p.phi * ((x > p.theta_z).any() - z)
        dy = p.eps * (p.gamma * (1 + np.tanh(x / 0.1)) - y)
        x, y = x + dt * (3 * x - x**3 + 2 - y + drive + s), y + dt * dy
    return np.array(active)
