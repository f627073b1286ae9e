"""Fetching, reading, cleaning and choosing training pairs."""
