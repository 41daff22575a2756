"""The two sets of parameters that the shipped models are trained with."""

from pulsear.golden.approach.params import Params

PAPER = Params()

STREET = PAPER.changed(
    {
        "decimator.factor": 3,
        "bank.channels": 32,
        "bank.low": 150,
        "bank.high": 6000,
        "pulses.step": 625,
        "pulses.bits": 15,
        "lso.delay": [0, 0.04, 0, 0.4, 0.96],
        "lso.tau": [0, 0, 0.15, 0.15, 0.15],
        "lso.compare": [[0, 1, 0], [0, 2, 0], [2, 3, 0], [2, 4, 0], [0, 0, 1], [2, 2, 1]],
        "lso.side": 32,
        "lso.inner": 1,
        "network.layers": [
            {"units": 16, "span": 4, "stride": 2},
            {"units": 64},
            {"units": 64, "recurrent": True},
        ],
        "conp.neurons": 15,
        "conp.tau": 0.04,
        "conp.threshold": 0,
        "conp.gate": 0,
        "conp.beta": 0,
        "conp.control": 48,
        "conp.rounds": 64,
        "events.tick": 0.04,
        "events.start": 0.12,
        "events.stop": 0.2,
    }
)

PRESETS = {"street": STREET, "paper": PAPER}
