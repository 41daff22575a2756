"""Bit-exact reference models. Arrays in, arrays out; no files, no printing."""
