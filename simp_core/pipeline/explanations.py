"""Keeps a term's explanation only at its first use in a text, and only if the text has none of its own."""

import math
import re
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from simp_core.languages.registry import language_of
from simp_core.results import Edit, Result, Status
from simp_core.rules.edits import apply_edits

_EXPLAINING_RULE = re.compile(r"(.+) -> [(（].*[)）]")


def explained_term(edit: Edit) -> str | None:
    """Gives the term after which the edit inserts an explanation, or None for any other edit."""
    rule = _EXPLAINING_RULE.fullmatch(edit.rule or "") if edit.start == edit.end else None
    return rule[1] if rule else None


class FirstUses:
    """Sentences are rewritten alone, and so explain every term. This takes one text's results in order."""

    def __init__(self, sentences: Collection[str]) -> None:
        self._sentences = sentences
        self._explained: set[str] = set()

    def filter(self, sentence: str, result: Result) -> Result:
        kept = []
        for edit in result.edits:
            term = explained_term(edit)
            if not term or self._is_first(term):
                kept.append(edit)
        if len(kept) == len(result.edits):
            return result
        status = Status.UNCHANGED if not kept and result.status == Status.SIMPLIFIED else result.status
        confidence = math.prod(edit.confidence or 1.0 for edit in kept)
        text = apply_edits(sentence, kept)
        return replace(result, text=text, status=status, edits=tuple(kept), confidence=float(confidence))

    def _is_first(self, term: str) -> bool:
        is_first = term not in self._explained and term.rpartition(" ")[2] not in self._explained_by_text
        self._explained.add(term)
        return is_first

    @cached_property
    def _explained_by_text(self) -> set[str]:
        return {
            term for sentence in self._sentences for term in language_of(sentence).explained_terms(sentence)
        }
