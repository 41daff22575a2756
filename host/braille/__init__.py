"""Braille pages: their files, rendering them, and training the network that reads them."""
