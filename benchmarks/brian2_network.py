"""The paper's network in Brian2's C++ standalone mode: `peers.py` runs it in its own Python.

python brian2_network.py INPUT.npz OUTPUT.npz FOLDER
"""

import sys

import brian2 as b
import numpy as np

K, INNER, CHANNELS = 25, 5, 13
SECTION = """
y{n} = b0{n} * {x} + p{n}
p{n} = b1{n} * {x} - a1{n} * y{n} + q{n}
q{n} = b2{n} * {x} - a2{n} * y{n}
"""


def main() -> None:
    given = np.load(sys.argv[1])
    b.set_device("cpp_standalone", directory=sys.argv[3])
    b.defaultclock.dt = dt = b.second / int(given["rate"])
    order = iter(range(100))

    def group(size: int, model: str, update: str, threshold: str, **more: object) -> b.NeuronGroup:
        neurons = b.NeuronGroup(size, model, threshold=threshold, **{"reset": ""} | more)
        neurons.run_regularly(update, when="thresholds", order=next(order))
        neurons.thresholder["spike"].order = next(order)
        return neurons

    def join(source: b.Group, target: b.Group, i: object, j: object, w: object) -> b.Synapses:
        links = b.Synapses(source, target, "w : 1 (constant)", on_pre="v_post += w")
        links.connect(i=i, j=j)
        links.w = w
        return links

    names = [f"{name}{n}" for n in "ab" for name in ("b0", "b1", "b2", "a1", "a2", "p", "q")]
    ear = group(
        CHANNELS,
        "\n".join(f"{name} : 1" for name in [*names, "envelope", "charge"]),
        SECTION.format(n="a", x="sound(t)")
        + SECTION.format(n="b", x="ya")
        + "envelope += smoothing * (abs(yb)**(1.0/3) * (1.25 * int(yb >= 0) - 0.25) - envelope)\n"
        + "charge += clip(envelope, 0, 9) / 2**(1.0/3)",
        "charge >= 1",
        reset="charge -= 1",
    )
    for n, sections in zip("ab", given["sos"].transpose(1, 2, 0), strict=True):
        for name, values in zip(
            ("b0", "b1", "b2", "a1", "a2"), sections[[0, 1, 2, 4, 5]], strict=True
        ):
            setattr(ear, name + n, values)

    lso = group(CHANNELS * 51, "v : 1", "v *= decay", "v >= 0.001")
    cell = np.arange(CHANNELS * 51)
    side = cell % 51 - K
    other = -(10 ** (np.where(abs(side) < INNER, abs(side), abs(side) - K) / 60)) * (side != 0)
    now = join(ear, lso, cell // 51, cell, np.where(side > 0, 1, other))
    before = join(ear, lso, cell // 51, cell, np.where(side < 0, 1, other))
    before.delay = 0.4 * b.second

    lm2 = group(CHANNELS * 49, "v : 1\nu : 1", "u = v\nv = 0", "u >= 0.001")
    edge = np.flatnonzero(np.arange(CHANNELS * 49) % 49 != K - 1)
    own = edge // 49 * 51 + edge % 49 + 1
    outer = own + np.sign(edge % 49 - (K - 1))
    edges = join(lso, lm2, np.r_[own, outer], np.r_[edge, edge], np.repeat([1, -1], len(edge)))

    weights = given["weights"].reshape(30, -1)
    control = group(1, "v : 1\nabove : 1\npush : 1", "v *= decay", "False")
    control.run_regularly(
        "push = 2 * int(v >= 150) * (int(above == 0) - int(above > 1))", when="thresholds", order=-1
    )
    conp = group(
        30,
        "v : 1\npush : 1 (linked)\np_in : 1 (linked)",
        "v = v * decay + push",
        "v - 0.0629 * p_in >= 1e-4 and p_in >= 150",
        refractory=10 * b.ms,
    )
    conp.push, conp.p_in = (
        b.linked_var(control, name, np.zeros(30, int)) for name in ("push", "v")
    )
    count = b.Synapses(
        conp, control, "above_post = int(v_pre - 0.0629 * v_post >= 1e-4) : 1 (summed)"
    )
    count.connect()
    j, i = np.indices(weights.shape).reshape(2, -1)
    drive = join(lm2, conp, i, j, weights.ravel())
    level = join(lm2, control, edge, np.zeros_like(edge), 1)

    pulses, firings = (b.SpikeMonitor(neurons, record=False) for neurons in (ear, conp))
    parts = ear, lso, lm2, control, conp, now, before, edges, count, drive, level, pulses, firings
    constants = {
        "sound": b.TimedArray(given["samples"] / 32768, dt),
        "smoothing": -np.expm1(-2 * np.pi * 400 * float(dt)),
        "decay": np.exp(-float(dt) / 0.1),
    }
    b.Network(parts).run(len(given["samples"]) * dt, namespace=constants)
    np.savez(
        sys.argv[2], seconds=b.device._last_run_time, pulses=pulses.count, firings=firings.count
    )


if __name__ == "__main__":
    main()
