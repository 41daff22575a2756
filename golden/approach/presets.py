"""The two sets of parameters that the shipped models are trained with."""

from pulsear.golden.approach.params import Params

PAPER = Params()

STREET = PAPER.changed(
    {
        "decimator.factor": 3,
        "bank.channels": 40,
        "bank.low": 150,
        "bank.high": 6000,
        "pulses.step": 625,
        "pulses.bits": 15,
        "lso.delay": [0, 0.04, 0, 0.32, 0.8, 1.6],
        "lso.tau": [0, 0, 0.08, 0.08, 0.12, 0.2],
        "lso.compare": [
            [0, 1, 0],  # the change in one step
            [0, 2, 0],  # fast against slow
            [2, 3, 0],  # the change in 0.32, 0.8 and 1.6 s
            [2, 4, 0],
            [2, 5, 0],
            [0, 0, 1],  # the fine and the coarse shape of the spectrum
            [2, 2, 3],
        ],
        "lso.side": 32,
        "lso.inner": 1,
        "lso.alpha": 80,
        "network.layers": [
            {"units": 16, "span": 3, "stride": 2},
            {"units": 28, "span": 5, "stride": 3, "recurrent": True},
            {"units": 104, "recurrent": True},
        ],
        "network.sensitivity": -0.5,
        "conp.neurons": 16,
        "conp.tau": 0.04,
        "conp.threshold": 0,
        "conp.gate": 0,
        "conp.beta": 0,
        "conp.control": 48,
        "conp.rounds": 64,
        "events.tick": 0.04,
        "events.start": 0.2,
        "events.stop": 0.2,
    }
)

PRESETS = {"street": STREET, "paper": PAPER}
