"""Scoring and comparing systems."""
