"""The sets of parameters that training starts from. The shipped models have them."""

from pulsear.golden.approach.params import Params

PAPER = Params()

# A CONP group for each source. `pulsear train --from` gives the spare ones to a user's own sounds.
SOURCES = {
    "vehicle": {"sensitivity": -1.375, "start": 0.12, "stop": 0.12},
    # A wail falls for a second or so in each cycle, and must not be taken to recede. Labels allow
    # most recorded sirens to be steady, so training leans that way too far.
    "siren": {"sensitivity": 0.5, "receding": -2.5, "steady": -1.5, "start": 0.64, "stop": 0.8},
    "horn": {"sensitivity": -1.5, "start": 0.12, "stop": 0.24},
    "spare1": {},
    "spare2": {},
    "spare3": {},
}

_ONE_GROUP = PAPER.changed(
    {
        "decimator.factor": 3,
        # An engine's rumble lies below most speech, music and rain, so it is heard through them.
        "bank.channels": 48,
        "bank.low": 55,
        "bank.high": 6000,
        "pulses.step": 625,
        "pulses.bits": 15,
        "lso.delay": [0, 0.04, 0, 0.32, 0.8, 1.6, 0, 0],
        "lso.tau": [0, 0, 0.08, 0.08, 0.12, 0.2, 2, 0.3],
        "lso.compare": [
            [0, 1, 0],  # the change in one step
            [0, 2, 0],  # fast against slow
            [2, 3, 0],  # the change in 0.32, 0.8 and 1.6 s
            [2, 4, 0],
            [2, 5, 0],
            [0, 0, 1],  # the fine and the coarse shape of the spectrum
            [2, 2, 3],
            [0, 6, 0],  # the level against its mean, so that the floor under a voice shows
            [7, 7, 8],  # the spectrum's tilt, over one octave and over three
            [7, 7, 20],
        ],
        "lso.side": 32,
        "lso.inner": 1,
        "lso.alpha": 80,
        "network.layers": [
            {"units": 16, "span": 3, "stride": 2, "recurrent": True},
            {"units": 32, "span": 3, "stride": 2, "recurrent": True},
            {"units": 48, "span": 3, "stride": 2, "recurrent": True},
            {"units": 96, "recurrent": True},
        ],
        "conp.neurons": 4,
        "conp.tau": 0.04,
        "conp.threshold": 0,
        "conp.gate": 0,
        "conp.beta": 0,
        "conp.control": 48,
        "conp.rounds": 64,
        "events.tick": 0.04,
        "events.start": 0.2,
        "events.stop": 0.2,
        # A car that comes from behind can hide in the sound of an oncoming one that has passed.
        # The rider cannot see it, so a needless warning there is the lesser harm.
        "pair.behind.sensitivity": -0.25,
        "pair.behind.receding": -0.75,
        "pair.ahead.sensitivity": -0.75,
    }
)
STREET = Params.parse(_ONE_GROUP.model_dump() | {"sources": SOURCES})

PRESETS = {"street": STREET, "paper": PAPER}
