"""Words with their places in a text, and how hard they are."""

import re
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|\w+(?:['’-]\w+)*|\S")


class Token(NamedTuple):
    """A word, a number or one punctuation mark."""

    text: str
    start: int
    end: int

    @property
    def key(self) -> str:
        """The form in which tokens are compared."""
        return self.text.lower().replace("’", "'")


def tokens(text: str) -> list[Token]:
    return [Token(match[0], match.start(), match.end()) for match in _TOKEN.finditer(text)]


def keys(text: str) -> list[str]:
    """Each token's key."""
    return _TOKEN.findall(text.lower().replace("’", "'"))


def words(text: str) -> list[str]:
    """The words and numbers of a text, in lower case."""
    return [key for key in keys(text) if key[0].isalnum()]


def has_letters(text: str) -> bool:
    return any(character.isalpha() for character in text)


@lru_cache(maxsize=200_000)
def rarity(word: str) -> float:
    """Minus log10 of an English word's frequency: 1.3 for "the", 5.5 for "commence", 9 if unknown."""
    from wordfreq import zipf_frequency  # Loading its tables is slow, and simplifying does not need them.

    return 9 - zipf_frequency(word, "en")


def is_function_word(word: str) -> bool:
    """Whether a word is among the hundred or so most frequent, or looks like a Japanese particle."""
    return rarity(word) < 3 if word.isascii() else bool(re.fullmatch("[ぁ-ん]{1,3}", word))
