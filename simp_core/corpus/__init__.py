"""Reading a corpus, and the shards and manifest of its output."""
