"""How common English words are."""

from functools import lru_cache

from simp_core.languages.en.dictionaries import zipf


@lru_cache(maxsize=50_000)
def rarity(word: str) -> float:
    """Gives minus log10 of a word's frequency: 1.3 for "the", 5.5 for "commence", and 9 if it is unknown."""
    return 9 - zipf(word)


def is_function_word(word: str) -> bool:
    """Tells whether a word is among the hundred or so most frequent."""
    return word.isascii() and rarity(word) < 3
