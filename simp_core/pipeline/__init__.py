"""The steps that every text goes through, whichever system proposes its rewrites."""
