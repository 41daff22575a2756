"""Verilog for any vendor's tools, with a bench that checks it."""
