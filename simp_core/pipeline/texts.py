"""Takes texts apart into sentences, and puts their rewrites back in place."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from simp_core.documents.sentences import Span, sentence_spans
from simp_core.languages.tokens import has_letters
from simp_core.options import Furigana, Markup, Options
from simp_core.pipeline.explanations import FirstUses
from simp_core.results import Edit, Result, Sentence, Status
from simp_core.rules.edits import apply_edits

MAX_TEXT_BYTES = 1_000_000
_GRAVITY = list(Status)

Rewrite = Callable[[Sequence[str]], list[Result]]


class Layout(NamedTuple):
    """The options that act on whole texts, and have no effect on how a sentence is rewritten."""

    markup: Markup | None = None
    furigana: Furigana | None = None
    word_spacing: bool = False

    @classmethod
    def of(cls, options: Options) -> "Layout":
        return cls(options.markup, options.furigana, options.word_spacing)


PLAIN = Layout()


def simplify_texts(
    rewrite: Rewrite, texts: Sequence[str | None], layout: Layout = PLAIN
) -> tuple[list[Result], int, int]:
    """The results, the number of sentences, and how many of those were distinct and so decoded."""
    found = [_sentences(text or "") for text in texts]
    sentences = [sentence for spans in found for sentence in (spans or {}).values()]
    distinct = list(dict.fromkeys(sentences))
    rewrites = dict(zip(distinct, rewrite(distinct), strict=True))
    results = [_join(text, spans, rewrites) for text, spans in zip(texts, found, strict=True)]
    return results, len(sentences), len(distinct)


def count_sentences(texts: Iterable[str | None]) -> int:
    """How many sentences `simplify_texts` finds in these texts."""
    return sum(len(_sentences(text or "") or ()) for text in texts)


def _sentences(text: str) -> dict[Span, str] | None:
    """The sentences with words, each on one line. None for a text that is too long."""
    encoded = text.encode(errors="replace")
    if len(encoded) > MAX_TEXT_BYTES:
        return None
    spans = sentence_spans(encoded.decode())
    return {
        (start, end): " ".join(text[start:end].split())
        for start, end in spans
        if has_letters(text[start:end])
    }


def _join(text: str | None, sentences: dict[Span, str] | None, rewrites: Mapping[str, Result]) -> Result:
    if sentences is None:
        return Result(text, Status.TOO_LONG)
    if not text or text.isspace():
        return Result(text, Status.EMPTY)
    first_uses = FirstUses(sentences.values())
    parts = [
        _in_place(first_uses.filter(sentence, rewrites[sentence]), text, span)
        for span, sentence in sentences.items()
    ]
    edits = tuple(edit for part in parts for edit in part.edits)
    status = max([Status.UNCHANGED, *(part.status for part in parts)], key=_GRAVITY.index)
    confidences = [part.confidence for part in parts if part.confidence is not None]
    checks = tuple(dict.fromkeys(check for part in parts for check in part.checks))
    confidence = math.prod(confidences) if confidences else None
    return Result(apply_edits(text, edits), status, edits, confidence, tuple(parts), checks)


def _in_place(result: Result, text: str, span: Span) -> Sentence:
    start, end = span
    edits = _place(result.edits, text, span)
    own = [replace(edit, start=edit.start - start, end=edit.end - start) for edit in edits]
    output = apply_edits(text[start:end], own)
    return Sentence(start, end, output, result.status, result.confidence, result.checks, tuple(edits))


def _place(edits: Sequence[Edit], text: str, span: Span) -> list[Edit]:
    """Moves a sentence's edits to its place in the text, where a gap may be wider than one space."""
    start, end = span
    if not edits or " ".join(text[start:end].split()) == text[start:end]:
        return [replace(edit, start=start + edit.start, end=start + edit.end) for edit in edits]
    offsets = [start + match.start() for match in re.finditer(r"\s+|\S", text[start:end])] + [end]
    placed = []
    for edit in edits:
        first, last = offsets[edit.start], offsets[edit.end]
        old = text[first:last]
        kept = edit.reason and old.split() == edit.replacement.split()
        replacement = old if kept else _keep_line_breaks(old, edit.replacement)
        placed.append(replace(edit, start=first, end=last, replacement=replacement))
    return placed


def _keep_line_breaks(removed: str, added: str) -> str:
    """Puts each line break of the removed text after as many words of the added text, or at its end."""
    words = added.split(" ")
    gaps = [" "] * (len(words) - 1) + [""]
    for index, gap in enumerate(re.findall(r"\s+", removed)):
        if "\n" in gap or "\r" in gap:
            place = min(index, len(gaps) - 1)
            gaps[place] = gap if place == index else gaps[place] + gap
    return "".join(word + gap for word, gap in zip(words, gaps, strict=True))
