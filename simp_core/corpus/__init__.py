"""A corpus run without its scheduler: reading the input, cutting it into shards, and keeping the output."""
