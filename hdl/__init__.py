"""Gateware, as Amaranth components named after their golden models."""
