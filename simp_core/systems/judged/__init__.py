"""The system of a model with a lexicon and an edit judge, which makes only edits that it is sure of."""
