"""The part that the gateware does, as a chain: from feature vectors to packets."""

import numpy as np
from numpy.typing import NDArray

from pulsear.golden.chain import Chain
from pulsear.golden.soundscape.binarise import Binarise, similarity
from pulsear.golden.soundscape.features import SIZE
from pulsear.golden.soundscape.legion import Legion
from pulsear.golden.soundscape.model import Model
from pulsear.golden.soundscape.som import BEST, MATCH_BYTES, WORDS, Som

END = 1 << 8  # on the last byte of a packet


def words(vectors: NDArray[np.int8]) -> NDArray[np.int16]:
    return np.ascontiguousarray(vectors).view("<i2")


def mark_best(squared: NDArray[np.int32]) -> NDArray[np.int32]:
    """(vectors, nodes) to (vectors, 1 + nodes), the least first."""
    return np.column_stack([squared.min(axis=1) | BEST, squared])


class Listener(Chain):
    """(vectors, 384) of words in. A packet is a vector's match, then each oscillator's byte."""

    def __init__(self, model: Model) -> None:
        self.som = Som(model.design.som, model.thresholds, model.weights)
        self.codes = model.grid.codes()
        super().__init__(
            [
                ("map", self._search),
                ("match", lambda _: self.match),
                ("som", lambda _: mark_best(self.squared)),
                ("similarity", similarity),
                ("binarise", Binarise(model.design.binarise)),
                ("legion", Legion(model.design.legion)),
                ("packets", self._packets),
            ]
        )

    def _search(self, block: NDArray[np.int16]) -> NDArray[np.int16]:
        """The weights that each vector is compared with, in the gateware's order."""
        vectors = np.ascontiguousarray(block, "<i2").view(np.int8).reshape(-1, SIZE)
        maps = np.empty((len(vectors), WORDS, len(self.codes)), np.int16)
        self.squared = np.empty((len(vectors), len(self.codes)), np.int32)
        self.match = np.empty((len(vectors), MATCH_BYTES), np.uint8)
        for t, vector in enumerate(vectors):
            maps[t] = words(self.som.weights).T
            (self.squared[t],), (learning,) = self.som(vector[None])
            best = self.squared[t].argmin()
            least = int(self.squared[t, best]).to_bytes(4, "little")
            self.match[t] = *least, self.codes[best], learning
        return maps.reshape(len(vectors), WORDS * len(self.codes))

    def _packets(self, oscillators: NDArray[np.uint8]) -> NDArray[np.uint16]:
        packets = np.hstack([self.match, oscillators]).astype(np.uint16)
        packets[:, -1] |= END
        return packets.ravel()
