"""Finds the prose in a text, and puts edits back."""
