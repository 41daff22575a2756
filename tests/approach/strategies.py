"""Random legal parameters."""

from hypothesis import reject
from hypothesis import strategies as st

from pulsear.golden.approach.presets import PAPER
from pulsear.golden.errors import InputError


@st.composite
def legal_params(draw):
    """Small enough for a few thousand samples to reach every stage."""
    factor, dense = draw(st.integers(1, 4)), draw(st.booleans())
    step = draw(st.integers(3, 12) if dense else st.integers(1, 3))
    channels, traces = draw(st.integers(2, 9)), draw(st.integers(1, 4))
    low, tick = draw(st.integers(400, 1500)), factor * step / 46_875
    trace, small = st.integers(0, traces - 1), st.integers(1, 4)
    layer = st.fixed_dictionaries({"units": st.integers(1, 9), "recurrent": st.booleans()})
    shared = {
        "units": draw(small),
        "span": 2,
        "stride": draw(small),
        "recurrent": draw(st.booleans()),
    }

    def each_trace(choices):
        return [tick * draw(choices) for _ in range(traces)]

    settings = {
        "decimator.factor": factor,
        "dc.cutoff": draw(st.floats(10, 100)),
        "bank.channels": channels,
        "bank.low": low,
        "bank.high": low * 1.13**channels,
        "bank.width": draw(st.floats(0.5, 2)),
        "root.dead_zone": draw(st.sampled_from([0, 1 / 256, 3])),
        "envelope.cutoff": draw(st.floats(50, 4000)),
        "pulses.step": step,
        "pulses.bits": draw(st.integers(1, 15)),
        "lso.delay": each_trace(st.integers(0, 70)),
        "lso.tau": each_trace(st.sampled_from([0, 1, 3.3, 20])),
        "lso.compare": draw(
            st.lists(st.tuples(trace, trace, st.integers(-2, 2)), min_size=1, max_size=2)
        ),
        "lso.side": draw(st.integers(6, 25)),
        "lso.inner": draw(st.integers(1, 5)),
        "lso.alpha": draw(st.floats(30, 120)),
        "conp.neurons": draw(st.integers(2, 12)),
        "conp.tau": tick * draw(st.floats(10, 300)),
        "conp.threshold": draw(st.floats(-2, 2)),
        "conp.gate": 0 if dense else draw(st.floats(0, 5)),
        "conp.control": draw(st.floats(0, 40 if dense else 2.5)),
        "conp.refractory": tick * draw(st.integers(0, 20)),
        "events.tick": 0.001,
        "events.start": 0.001 * draw(small),
        "events.stop": 0.001 * draw(small),
    }
    if dense:
        layers = [shared] * draw(st.integers(0, 1)) + draw(st.lists(layer, min_size=1, max_size=2))
        settings |= {"network.layers": layers, "conp.beta": 0, "conp.rounds": draw(small)}
    else:
        settings |= {"learning.on_device": draw(st.booleans()), "learning.alpha": 4e-5}
    try:
        params = PAPER.changed(settings)
        params.design()
    except InputError:
        reject()
    return params
