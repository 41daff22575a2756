"""Soundscape analysis after Oldoni et al.: loudness, features, a map and LEGION."""
