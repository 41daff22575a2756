"""Everything between a core and the pins of a board."""
