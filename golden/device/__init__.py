"""The bytes that a device keeps in flash and trades with a host."""
