"""Experiments over a grid of settings."""
