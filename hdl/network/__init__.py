"""The stages on either side of the engine in an imported network."""
