"""A core vocabulary: the words that a reader is expected to know."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.languages.base import Language, Word
from simp_core.languages.registry import language_of

_HEADINGS = ("word", "words", "headword", "lemma")
# Of a graded Japanese list, only the beginners' words are core.
_ADVANCED = frozenset(["中級", "上級"])
_LEAST_KEPT = 0.25


@dataclass(frozen=True)
class Vocabulary:
    words: frozenset[str]

    @classmethod
    def read(cls, path: str) -> Self:
        """A word a line, a table with a column `word` or else the words first, or JSON such as the NGSL's."""
        lines = [line for line in storage.read_lines(path) if line.strip()]
        entries = (
            _from_json(path, "\n".join(lines))
            if lines and lines[0].lstrip()[0] in "{["
            else _from_table(lines)
        )
        words = frozenset(word for entry in entries for word in re.split(r"[\s_]+", entry.lower()) if word)
        if not any(word[0].isalpha() for word in words):
            raise InputError(f"{path}: holds no words; put them in the first column, or in one named 'word'")
        return cls(words)

    @classmethod
    def derive(cls, pairs: Sequence[tuple[str, str]], language: Language, size: int) -> Self:
        """The targets' most frequent base forms, but for those that were nearly always replaced."""
        hard, simple = (
            Counter(
                word.forms[-1].lower() for text in side for word in language.analyse(text) if not word.exempt
            )
            for side in zip(*pairs, strict=True)
        )
        kept = (word for word, count in simple.items() if count >= _LEAST_KEPT * hard[word])
        return cls(frozenset(sorted(kept, key=lambda word: (-simple[word], word))[:size]))

    def write(self, path: str) -> None:
        storage.write_bytes(path, "".join(f"{word}\n" for word in sorted(self.words)).encode())

    def language(self) -> Language:
        """Gives the language of most of its words."""
        return Counter(map(language_of, self.words)).most_common(1)[0][0]

    def allows(self, word: Word) -> bool:
        return word.exempt or any(form.lower() in self.words for form in word.forms)


def _from_table(lines: list[str]) -> list[str]:
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    rows = [[cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))] for line in lines]
    start, column = _first_word(rows)
    return [
        row[column]
        for row in rows[start:]
        if len(row) > column and _ADVANCED.isdisjoint(row[:column] + row[column + 1 :])
    ]


def _first_word(rows: list[list[str]]) -> tuple[int, int]:
    """Its row and column: below a heading, which a title may precede, or else in the top corner."""
    for index, row in enumerate(rows[:5]):
        if len(row) > 1 and (index == 0 or len(rows[0]) == 1 or not rows[0][1]):
            for column, cell in enumerate(row):
                if cell.lower() in _HEADINGS:
                    return index + 1, column
    return 0, 0


def _from_json(path: str, text: str) -> list[str]:
    def strings(value: Any) -> Iterator[str]:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict | list):
            for part in [*value, *value.values()] if isinstance(value, dict) else value:
                yield from strings(part)

    try:
        return list(strings(json.loads(text)))
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
