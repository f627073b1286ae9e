"""The neural rewriter and its batched beam search."""
