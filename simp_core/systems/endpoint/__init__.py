"""A large model behind an OpenAI-compatible chat server, as one more proposer."""
