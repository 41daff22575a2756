"""Recordings and meter logs in, acoustic summaries out."""
