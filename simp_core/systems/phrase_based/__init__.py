"""Phrase-based translation, one of the systems that Maruyama & Yamamoto 2017 compare a neural model with."""

from simp_core.systems.phrase_based.system import read

__all__ = ["read"]
