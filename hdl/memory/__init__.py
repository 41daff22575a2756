"""Recall from the entropy associative memory."""
