"""The soundscape core in gateware, one module per block."""
