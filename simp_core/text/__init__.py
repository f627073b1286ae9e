"""Sentences, words and numbers."""
