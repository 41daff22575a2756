"""Generated street sounds, for training and tests. All are floats at the caller's rate."""
