"""Batched beam search, its constraints, and the engines that run a model."""
