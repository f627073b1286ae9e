"""Recipes, training pairs, batches, the training step and checkpoints."""
