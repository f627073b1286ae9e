"""Measures of a simplification."""
