"""The entropy associative memory, and the associatron that it is compared with."""
