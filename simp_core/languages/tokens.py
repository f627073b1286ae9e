"""Words with their places in a text that has spaces between them."""

import re
from collections.abc import Iterator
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
        return key_of(self.text)


def key_of(text: str) -> str:
    return text.lower().replace("’", "'")


def tokens(text: str) -> list[Token]:
    return [Token(match[0], *match.span()) for match in _TOKEN.finditer(text)]


def token_matches(text: str) -> Iterator[re.Match[str]]:
    """Gives the tokens to a caller that makes its own objects of them."""
    return _TOKEN.finditer(text)


def token_texts(text: str) -> list[str]:
    """Each token's text, several times faster than `tokens`."""
    return _TOKEN.findall(text)


def keys(text: str) -> list[str]:
    """Each token's key."""
    return _TOKEN.findall(key_of(text))


def words(text: str) -> list[str]:
    """The words and numbers of a text, in lower case."""
    return [key for key in keys(text) if key[0].isalnum()]


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def rough_sentences(text: str) -> list[str]:
    """Splits after each stop that no small letter follows. This is quicker than a language's splitter."""
    return _SENTENCE_END.split(text)
