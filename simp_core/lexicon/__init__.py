"""The user's lists: glossary, terms to keep, vocabulary and approved sentences."""
