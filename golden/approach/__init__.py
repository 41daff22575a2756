"""The approach detector of Iwasa et al., one module per block."""
