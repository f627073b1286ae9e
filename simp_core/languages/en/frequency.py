"""How common English words are."""

from functools import lru_cache


@lru_cache(maxsize=200_000)
def rarity(word: str) -> float:
    """Gives minus log10 of a word's frequency: 1.3 for "the", 5.5 for "commence", and 9 if it is unknown."""
    from wordfreq import zipf_frequency  # Loading its tables is slow, and not every command needs them.

    return 9 - zipf_frequency(word, "en")


def is_function_word(word: str) -> bool:
    """Tells whether a word is among the hundred or so most frequent."""
    return word.isascii() and rarity(word) < 3
