"""The tokens of n-gram metrics."""

from functools import lru_cache

from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

_TOKENIZER = Tokenizer13a()


def tokens_13a(text: str) -> list[str]:
    """sacrebleu's 13a tokens. No rule of it looks across a space, so each distinct word is split once."""
    return [token for word in text.split() for token in _split(word)]


@lru_cache(maxsize=500_000)
def _split(word: str) -> tuple[str, ...]:
    return tuple(_TOKENIZER(word).split())
