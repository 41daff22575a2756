"""A device at its pins: models of the parts around it, and a simulated board."""
