"""Your own spiking network: from floating point to the engine, and the stages around it."""
