"""Words with their places in a text that has spaces between them."""

import re
from typing import NamedTuple

_SENTENCE_END = re.compile(r"(?<=[.!?。！？])\s+(?![a-z])")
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


def rough_sentences(text: str) -> list[str]:
    """Splits after each stop that no small letter follows. This is quicker than a language's splitter."""
    return _SENTENCE_END.split(text)
