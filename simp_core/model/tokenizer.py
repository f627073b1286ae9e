"""Subword tokens, with stand-ins for the words that they cannot spell."""

import re
from collections.abc import Sequence
from functools import lru_cache

import tokenizers

_OPENING, _CLOSING = '"“‘(', '.,;:!?"”’)'
_STAND_IN = re.compile(r"ZQ(\d+)", re.IGNORECASE)
_ADDRESS = re.compile(r"://|\w@\w|^www\.")
_SURROGATE = re.compile("[\ud800-\udfff]")


class Tokenizer:
    """A word that would not survive a round trip ("Łódź", "</s>", "km²"), or is an address, travels as a
    code such as ZQ1, which a model copies like any other name."""

    def __init__(self, definition: str) -> None:
        self._tokenizer = tokenizers.Tokenizer.from_str(definition)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._can_spell = lru_cache(maxsize=100_000)(self._round_trips)
        self._control_tokens = [
            token.content for token in self._tokenizer.get_added_tokens_decoder().values()
        ]

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def token_at(self, text: str, character: int) -> int:
        """The index of the first token of the word that starts at this character."""
        return len(self.encode(text[:character].rstrip()))

    def decode(self, ids: Sequence[int]) -> str:
        text: str = self._tokenizer.decode(list(ids), skip_special_tokens=False)
        return " ".join(text.split())

    def unspellable(self, text: str) -> list[str]:
        """The distinct words that need a stand-in, without the punctuation around them."""
        words = (_split_edges(word)[1] for word in text.split())
        return list(dict.fromkeys(word for word in words if word and not self._can_spell(word)))

    def hide(self, text: str, words: Sequence[str]) -> str:
        codes = {word: f"ZQ{number}" for number, word in enumerate(words, 1)}
        pieces = (_split_edges(word) for word in text.split())
        return " ".join(before + codes.get(core, core) + after for before, core, after in pieces)

    def restore(self, text: str, words: Sequence[str]) -> str | None:
        """Undoes `hide` on an output. None if it lost or invented a stand-in, or holds a control token."""
        if {int(number) - 1 for number in _STAND_IN.findall(text)} != set(range(len(words))):
            return None
        if any(token in text for token in self._control_tokens):
            return None
        return _STAND_IN.sub(lambda match: words[int(match[1]) - 1], text)

    def _round_trips(self, word: str) -> bool:
        if any(pattern.search(word) for pattern in (_ADDRESS, _STAND_IN, _SURROGATE)):
            return False
        return bool(self._tokenizer.decode(self.encode(word), skip_special_tokens=True) == word)


def _split_edges(word: str) -> tuple[str, str, str]:
    start = len(word) - len(word.lstrip(_OPENING))
    core = word[start:].rstrip(_CLOSING)
    return word[:start], core, word[start + len(core) :]
