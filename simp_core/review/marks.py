"""Turns a sentence's edits into the marks that an editor sees, each of which can be rejected alone."""

import re
from dataclasses import replace
from os.path import commonprefix
from typing import Literal, NamedTuple

from simp_core.languages.base import Language
from simp_core.pipeline.explanations import explained_term
from simp_core.pipeline.prose import PlainSentence
from simp_core.results import Edit, Status
from simp_core.rules.edits import apply_edits, find_edits, rewritten

Kind = Literal["replacement", "explanation", "split"]
_STOP = re.compile("[.!?。！？]")


class Mark(NamedTuple):
    """After the text that was `kept`, `removed` became `added`. Keeping `term` would prevent that."""

    kept: str
    removed: str
    added: str
    kind: Kind
    rule: str | None
    confidence: float | None
    term: str | None


def find_marks(sentence: PlainSentence, language: Language) -> tuple[list[Mark], str]:
    """Gives the marks in order, and the text after the last one."""
    source, marks, position = sentence.source, [], 0
    for edit in changes(sentence, language):
        kind = _kind(source, edit, language)
        kept, removed = source[position : edit.start], source[edit.start : edit.end]
        term = None if kind == "split" else _term(source, edit, language)
        marks.append(Mark(kept, removed, edit.replacement, kind, edit.rule, edit.confidence, term))
        position = edit.end
    return marks, source[position:]


def changes(sentence: PlainSentence, language: Language) -> list[Edit]:
    """Gives the edits that change something. Those that were cut apart to flag a hard word are one again."""
    source = sentence.source
    found: list[Edit] = []
    for edit in sentence.edits:
        if source[edit.start : edit.end] == edit.replacement:
            continue
        if edit.reason not in (None, Status.HARD_WORDS):
            found += _word_by_word(source, edit, language)
        elif found and found[-1].end == edit.start and (edit.reason or found[-1].reason):
            found[-1] = _joined(found[-1], edit)
        else:
            found.append(edit)
    return found


def _word_by_word(source: str, edit: Edit, language: Language) -> tuple[Edit, ...]:
    """A sentence that was passed through is one edit, which may hold the glossary's replacements."""
    output, spaced = apply_edits(source, [edit]), language.spaced(source)
    edits = rewritten(source, spaced, find_edits(spaced, language.spaced(output)), language).edits
    return edits if apply_edits(source, edits) == output else (edit,)


def _joined(first: Edit, second: Edit) -> Edit:
    named = second if first.reason and not first.rule else first
    replacement = first.replacement + second.replacement
    return replace(named, start=first.start, end=second.end, replacement=replacement, reason=second.reason)


def _kind(source: str, edit: Edit, language: Language) -> Kind:
    if explained_term(edit):
        return "explanation"
    if not _STOP.search(edit.replacement):
        return "replacement"
    is_split = language.count_sentences(apply_edits(source, [edit])) > language.count_sentences(source)
    return "split" if is_split else "replacement"


def _term(source: str, edit: Edit, language: Language) -> str | None:
    """Gives the term as the sentence spells it, without the article that an edit may take along."""
    if term := explained_term(edit):
        # The rule has the base form, so the sentence may have an ending that it lacks.
        found = re.search(rf"{re.escape(term)}\w{{0,3}}\Z", source[: edit.start], re.IGNORECASE)
        return found[0] if found else term
    removed = source[edit.start : edit.end].strip()
    hard = (edit.rule or "").partition(" -> ")[0]
    # Without spaces a term is found inside words, so its stem stands for all its forms.
    if not language.writes_spaces and len(stem := commonprefix([hard, removed])) > 1:  # noqa: RUF071
        return stem
    found = re.search(rf"\b{re.escape(hard)}\w*", removed, re.IGNORECASE) if hard else None
    term = found[0] if found else removed
    return term if any(map(str.isalpha, term)) else None
