"""A text's sentences as plain prose, for whatever counts or shows them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from simp_core.documents.document import Document, ProseSentence
from simp_core.documents.formats import format_of
from simp_core.documents.prose import TooDeepError
from simp_core.documents.sentences import Span
from simp_core.options import Markup
from simp_core.results import Edit, Sentence
from simp_core.rules.edits import apply_edits

MAX_TEXT_BYTES = 1_000_000


class PlainSentence(NamedTuple):
    """A sentence before and after, without markup. The edits count their offsets in `source`."""

    source: str
    output: str
    edits: tuple[Edit, ...]


def read_document(text: str, markup: Markup | None) -> Document | None:
    """Gives None for a text that is too long, or whose markup is nested too deeply."""
    if len(text.encode(errors="replace")) > MAX_TEXT_BYTES:
        return None
    try:
        return Document(text, format_of(text, markup))
    except TooDeepError:
        return None


def prose_sentences(text: str | None, markup: Markup | None = None) -> list[ProseSentence]:
    """Gives the sentences that a rewriter would get, each with its span in the text."""
    document = read_document(text or "", markup)
    return list(document.sentences.values()) if document else []


def plain_sentences(
    text: str, sentences: Sequence[Sentence], markup: Markup | None = None
) -> list[PlainSentence]:
    """Gives some or all of the sentences of a text's result, in their order, as plain prose."""
    before = read_document(text, markup) or Document(text, format_of(text, "text"))
    edits = sorted((edit for sentence in sentences for edit in sentence.edits), key=Edit.place)
    output = apply_edits(text, edits)
    after = before if output == text else Document(output, before.format)
    written, shift = {}, 0
    for edit in edits:
        first, last = _in_prose(after, edit.start + shift, edit.start + shift + len(edit.replacement))
        written[edit] = after.plain(first, last)
        shift += len(edit.replacement) - (edit.end - edit.start)
    return [_plain(before, sentence, written) for sentence in sentences]


def _plain(document: Document, sentence: Sentence, written: dict[Edit, str]) -> PlainSentence:
    first, last = _in_prose(document, sentence.start, sentence.end)
    span = first, first + len(document.prose.text[first:last].rstrip())
    source, places = document.plain(*span), document.places(*span)
    edits = []
    for edit in sentence.edits:
        first, last = _in_prose(document, edit.start, edit.end)
        start, end = (min(bisect_left(places, place), len(source)) for place in (first, last))
        text = written[edit]
        # An edit takes in the space beside it when it moves a line break there.
        if start < end and source[end - 1] == text[-1:] == " ":
            end, text = end - 1, text[:-1]
        if start < end and source[start] == text[:1] == " ":
            start, text = start + 1, text[1:]
        edits.append(replace(edit, start=start, end=end, replacement=text))
    return PlainSentence(source, " ".join(apply_edits(source, edits).split()), tuple(edits))


def _in_prose(document: Document, start: int, end: int) -> Span:
    """Gives the characters of the prose that are written within a span of the source."""
    first = bisect_right(document.prose.ends, start)
    return first, max(first, bisect_left(document.prose.starts, end))
