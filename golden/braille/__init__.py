"""Finding braille cells in a picture, and reading them as music."""
