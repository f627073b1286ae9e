"""A user's terms, which must come through as they are."""

import re
from collections.abc import Iterable
from typing import Self

from simp_core.documents.sentences import Span
from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.languages.registry import language_of


class Terms:
    """A term is found in any letter case, as whole words. In a language without spaces, any are ignored."""

    def __init__(self, terms: Iterable[str] = ()) -> None:
        patterns = [_pattern(term) for term in sorted(set(terms), key=lambda term: (-len(term), term))]
        self._pattern = re.compile("|".join(patterns), re.IGNORECASE) if patterns else None

    @classmethod
    def read(cls, path: str) -> Self:
        terms = [term for line in storage.read_lines(path) if (term := " ".join(line.split()))]
        if not terms:
            raise InputError(f"{path}: holds no terms; give one a line")
        return cls(terms)

    def __bool__(self) -> bool:
        return self._pattern is not None

    def spans(self, text: str) -> list[Span]:
        return [match.span() for match in self._pattern.finditer(text)] if self._pattern else []

    def found_in(self, text: str) -> set[str]:
        return {"".join(text[start:end].lower().split()) for start, end in self.spans(text)}


NO_TERMS = Terms()


def whole_words(spaced: str, spans: Iterable[Span]) -> set[str]:
    """What stands at these spans, widened to whole words."""
    found = set()
    for start, end in spans:
        while start and spaced[start - 1].isalnum():
            start -= 1
        while spaced[end : end + 1].isalnum():
            end += 1
        found.add(spaced[start:end])
    return found


def _pattern(term: str) -> str:
    if not language_of(term).writes_spaces:
        return " ?".join(map(re.escape, term.replace(" ", "")))
    return rf"(?<![A-Za-zÀ-ɏ0-9]){re.escape(term)}(?![A-Za-zÀ-ɏ0-9])"
