"""The encoder-decoders that can carry the rule memory."""
