"""A small map, and vectors that reach every stream and branch of its core."""

from pulsear.golden.soundscape.som import words
from tests.soundscape.maps import rough_vectors, untrained


def case():
    model = untrained()
    return model, words(rough_vectors(model))
