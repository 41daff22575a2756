"""The engine of integrate-and-fire neurons that runs every layered network."""
