"""Music models: their files, their training material, and the experiments of the paper."""
