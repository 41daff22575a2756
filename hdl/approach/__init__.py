"""The approach detector in gateware, one module per block."""
