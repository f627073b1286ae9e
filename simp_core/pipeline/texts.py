"""Takes texts apart into sentences, and puts their rewrites back in place."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from simp_core.documents.document import MARKUP, Document, fill
from simp_core.documents.placing import Refusal
from simp_core.documents.sentences import Span
from simp_core.options import Furigana, Markup, Options
from simp_core.pipeline.aids import find_aids, with_aids
from simp_core.pipeline.explanations import FirstUses
from simp_core.pipeline.joining import damaged_blocks, put_back
from simp_core.pipeline.prose import prose_sentences, read_document
from simp_core.results import Edit, Result, Sentence, Status
from simp_core.rules.edits import apply_edits
from simp_core.systems.base import InContext

_GRAVITY = list(Status)
# Each try parses the text again. After so many, all its edits are given up.
_MOST_REPAIRS = 5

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


class Parts(NamedTuple):
    """A text that was taken apart. It has no `document` if it is too long or too deeply nested."""

    text: str | None
    layout: Layout
    document: Document | None

    @property
    def sentences(self) -> list[str]:
        """Gives its sentences as a rewriter gets them, in order."""
        texts = [sentence.text for sentence in self.document.sentences.values()] if self.document else []
        return InContext.each_of(texts) if len(texts) > 1 else texts


def simplify_texts(
    rewrite: Rewrite, texts: Sequence[str | None], layout: Layout = PLAIN
) -> tuple[list[Result], int, int]:
    """Gives the results, the number of sentences, and how many of those were distinct and so decoded."""
    found = [take_apart(text, layout) for text in texts]
    sentences = [sentence for parts in found for sentence in parts.sentences]
    distinct = list(dict.fromkeys(sentences))
    rewrites = dict(zip(distinct, rewrite(distinct), strict=True))
    return [put_together(parts, rewrites) for parts in found], len(sentences), len(distinct)


def count_sentences(texts: Iterable[str | None], markup: Markup | None = None) -> int:
    """Counts the sentences that `simplify_texts` finds in these texts."""
    return sum(len(prose_sentences(text, markup)) for text in texts)


def take_apart(text: str | None, layout: Layout = PLAIN) -> Parts:
    return Parts(text, layout, read_document(text or "", layout.markup))


def put_together(parts: Parts, rewrites: Mapping[str, Result]) -> Result:
    """Gives a text's result from those of its sentences. The aids are in no `Sentence` of it."""
    text, layout, document = parts
    if document is None:
        return Result(text, Status.TOO_LONG)
    if not text or text.isspace():
        return Result(text, Status.EMPTY)
    sentences = _sentences(document, rewrites)
    edits = _edits(sentences)
    status = max([Status.UNCHANGED, *(sentence.status for sentence in sentences)], key=_GRAVITY.index)
    confidences = [sentence.confidence for sentence in sentences if sentence.confidence is not None]
    checks = tuple(dict.fromkeys(check for sentence in sentences for check in sentence.checks))
    confidence = math.prod(confidences) if confidences else None
    result = Result(apply_edits(text, edits), status, edits, confidence, tuple(sentences), checks)
    return _aided(result, document, layout) if layout.furigana or layout.word_spacing else result


def _sentences(document: Document, rewrites: Mapping[str, Result]) -> list[Sentence]:
    results = {span: rewrites[sentence.text] for span, sentence in document.sentences.items()}
    sentences = _put_back_first_uses(document, results)
    for attempt in range(_MOST_REPAIRS + 1):
        blocks = damaged_blocks(document, _edits(sentences))
        if not blocks:
            break
        damaged = bytearray(len(document.prose.source))
        fill(damaged, blocks if attempt < _MOST_REPAIRS else [(0, len(damaged))], 1)
        sentences = [
            put_back(document, span, result, Refusal(MARKUP)) if damaged[sentence.start] else sentence
            for sentence, (span, result) in zip(sentences, results.items(), strict=True)
        ]
    return sentences


def _put_back_first_uses(document: Document, results: Mapping[Span, Result]) -> list[Sentence]:
    """An explanation that finds no place at a term's first use is given at the next."""
    first_uses = FirstUses([sentence.text for sentence in document.sentences.values()])
    sentences = []
    for span, result in results.items():
        placed = put_back(document, span, result)
        made = {edit.rule for edit in placed.edits}
        if len(placed.edits) < len(result.edits):
            lost = [e for e in result.edits if e.start == e.end and e.rule and e.rule not in made]
            result = replace(result, edits=tuple(edit for edit in result.edits if edit not in lost))
        filtered = first_uses.filter(document.sentences[span].text, result)
        if len(filtered.edits) < len(result.edits):
            placed = replace(put_back(document, span, filtered), checks=placed.checks)
        sentences.append(placed)
    return sentences


def _edits(sentences: Iterable[Sentence]) -> tuple[Edit, ...]:
    return tuple(edit for sentence in sentences for edit in sentence.edits)


def _aided(result: Result, document: Document, layout: Layout) -> Result:
    text = result.text or ""
    output = document if text == document.prose.source else Document(text, document.format)
    aids = find_aids(output, layout.furigana, word_spacing=layout.word_spacing)
    return replace(result, text=apply_edits(text, aids), edits=with_aids(result.edits, aids))
