"""Sentences that an editor has answered, whose answers are used wherever they occur."""

import logging
import re
import unicodedata
from collections.abc import Iterable
from typing import Self

from simp_core.documents.sentences import sentence_spans
from simp_core.errors import InputError
from simp_core.io.tables import read_columns, unguarded
from simp_core.languages.registry import language_of
from simp_core.results import Edit, Result, Status
from simp_core.rules.edits import apply_edits, find_edits, rewritten

# Between characters of a script that is written without spaces, a space is only a wrapped line.
_UNSPACED = "[\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f]"
_IDLE_SPACE = re.compile(f"(?<={_UNSPACED}) | (?={_UNSPACED})")
_DELIMITED = (".csv", ".tsv")


def sentence_key(text: str) -> str:
    """Gives the same string for texts that differ only in white space or Unicode normal form."""
    key = " ".join(text.split())
    return key if key.isascii() else _IDLE_SPACE.sub("", unicodedata.normalize("NFC", key))


class Approved:
    """The text that was approved for each source sentence, which may be the source itself."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._pairs = {sentence_key(source): (source, answer) for source, answer in pairs}

    @classmethod
    def read(cls, path: str) -> Self:
        """Reads a table with the columns `source` and `approved`. A row without an answer is skipped."""
        found: dict[str, tuple[int, str, str]] = {}
        for line, cells in read_columns(path, ("source", "approved")):
            if path.lower().endswith(_DELIMITED):
                cells = [unguarded(cell) for cell in cells]
            source, answer = cells
            if not answer:
                continue
            if not source:
                raise InputError(f"{path}, line {line}: has an approved text but no source sentence")
            first_line, _, first_answer = found.setdefault(sentence_key(source), (line, source, answer))
            if sentence_key(first_answer) != sentence_key(answer):
                raise InputError(
                    f"{path}: line {first_line} and line {line} give different answers for the sentence "
                    f"{source!r}; remove one of them"
                )
        _warn_of_several_sentences(path, found.values())
        return cls((source, answer) for _, source, answer in found.values())

    def __len__(self) -> int:
        return len(self._pairs)

    def pairs(self) -> list[tuple[str, str]]:
        """Gives each source with its answer, in the order of the file."""
        return list(self._pairs.values())

    def look_up(self, sentence: str) -> Result | None:
        """Gives the approved result of a sentence, or None if it has no answer."""
        key = sentence_key(sentence)
        if key not in self._pairs:
            return None
        answer = " ".join(line.strip() for line in self._pairs[key][1].splitlines() if line.strip())
        if sentence_key(answer) == key:
            return Result(sentence, Status.APPROVED, confidence=1.0)
        edits = [
            Edit(edit.start, edit.end, edit.replacement, confidence=1.0) for edit in _edits(sentence, answer)
        ]
        return Result(answer, Status.APPROVED, tuple(edits), confidence=1.0)


def _edits(sentence: str, answer: str) -> tuple[Edit, ...]:
    """Gives edits word by word, so that they can go back between a document's tags."""
    language = language_of(sentence)
    spaced = language.spaced(sentence)
    edits = rewritten(sentence, spaced, find_edits(spaced, language.spaced(answer)), language).edits
    return edits if apply_edits(sentence, edits) == answer else find_edits(sentence, answer)


def _warn_of_several_sentences(path: str, rows: Iterable[tuple[int, str, str]]) -> None:
    lines = [line for line, source, _ in rows if len(sentence_spans(" ".join(source.split()))) > 1]
    if lines:
        logging.getLogger(__name__).warning(
            "%s: %s of its sources, the first on line %s, seem to hold several sentences and will not be "
            "found; give each sentence a row",
            path,
            len(lines),
            lines[0],
        )
