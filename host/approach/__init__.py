"""Sounds, training and scoring for the approach detector."""
