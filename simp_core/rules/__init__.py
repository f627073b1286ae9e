"""Paraphrase rules: their table, mining and matching."""
