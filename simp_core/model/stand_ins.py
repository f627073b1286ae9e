"""Codes that travel through the model in place of words that it must not spell."""

import re
from collections.abc import Collection

from simp_core.model.names import CODE, Masks, mask, unmask
from simp_core.model.tokenizer import Tokenizer

_OPENING, _CLOSING = '"“‘(', '.,;:!?"”’)'
_STAND_IN = re.compile(r"ZQ(\d+)", re.IGNORECASE)
_ADDRESS = re.compile(r"://|\w@\w|^www\.")


def is_stand_in(word: str) -> bool:
    """Also for the start of one."""
    return bool(re.fullmatch(r"Z(?:Q\d*)?(?:['’]s?)?", word))


class StandIns:
    """One sentence's codes. A word that would not survive a round trip ("Łódź", "</s>", "km²"), or is an
    address, becomes ZQ1, which a model copies like any name. So does each of the `terms`, which may have
    several words. With `names`, those are masked first."""

    def __init__(
        self, tokenizer: Tokenizer, sentence: str, names: Masks | None = None, terms: Collection[str] = ()
    ) -> None:
        self._tokenizer, self._names, self._terms = tokenizer, names, terms
        longest_first = "|".join(map(re.escape, sorted(terms, key=len, reverse=True)))
        self._word = re.compile(rf"(?:(?<!\w)(?:{longest_first})(?!\w)|\S)+" if terms else r"\S+")
        self._words = self._unspellable(sentence)

    def hide(self, text: str) -> str:
        codes = {word: f"ZQ{number}" for number, word in enumerate(self._words, 1)}
        return " ".join(before + codes.get(core, core) + after for before, core, after in self._pieces(text))

    def covers(self, text: str) -> bool:
        """Whether the model could write this text."""
        return set(self._unspellable(text)) <= set(self._words)

    def restore(self, text: str) -> str | None:
        """Undoes `hide` on an output. None if it lost or invented a stand-in, or holds a control token."""
        if {int(number) - 1 for number in _STAND_IN.findall(text)} != set(range(len(self._words))):
            return None
        if any(token in text for token in self._tokenizer.control_tokens):
            return None
        text = _STAND_IN.sub(lambda match: self._words[int(match[1]) - 1], text)
        return text if self._names is None else unmask(text, self._names)

    def _pieces(self, text: str) -> list[tuple[str, str, str]]:
        return [self._split_edges(word) for word in self._word.findall(mask(text, self._names or {}))]

    def _unspellable(self, text: str) -> list[str]:
        return list(
            dict.fromkeys(core for _, core, _ in self._pieces(text) if core and self._needs_code(core))
        )

    def _needs_code(self, word: str) -> bool:
        if word.isalpha() and not self._terms:
            return not self._tokenizer.can_spell(word)
        address = _ADDRESS.search(CODE.sub("", word) if self._names else word)
        kept = any(
            re.search(rf"(?<!\w){re.escape(term)}(?!\w)", word) for term in self._terms if term in word
        )
        return bool(kept or address or _STAND_IN.search(word)) or not self._tokenizer.can_spell(word)

    def _split_edges(self, word: str) -> tuple[str, str, str]:
        """Punctuation stays outside a code, unless the tokenizer lacks it there."""
        if word.isalnum():
            return "", word, ""
        start = len(word) - len(word.lstrip(_OPENING))
        core = word[start:].rstrip(_CLOSING)
        if any(term in word and term not in core for term in self._terms):
            return "", word, ""
        before, after = word[:start], word[start + len(core) :]
        if (before or after) and not self._tokenizer.can_spell(f"{before}{core and 'ZQ1'}{after}"):
            return "", word, ""
        return before, core, after
