"""What travels round the memory's loop. Fields are listed from the lowest bit."""

from amaranth.lib import data

from pulsear.golden.memory.stages import Size

# A word of a state. All the words of a state that goes round again have `again` set.
STATE = data.StructLayout({"neurons": 16, "again": 1})
# The tag of a cost and of a pull: the overlap's sign, and that no step may follow this one.
TAG = data.StructLayout({"negative": 1, "final_step": 1})


def overlap_layout(size: Size) -> data.StructLayout:
    """`last` marks the last pattern, `again` is the state's, and so many neurons `differ`."""
    return data.StructLayout({"last": 1, "again": 1, "differ": range(size.neurons + 1)})
