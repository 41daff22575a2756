"""Takagi-Sugeno inference."""
