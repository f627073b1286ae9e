"""Adds the aids for learners to an output: the readings of its words, and spaces between its phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from simp_core.documents.document import LOCKS, MARKUP, PLACEHOLDER, Document, fill
from simp_core.documents.sentences import Span
from simp_core.languages.registry import language_of
from simp_core.options import Furigana
from simp_core.pipeline.joining import damaged_blocks
from simp_core.results import Edit

_CLOSED = {LOCKS.index(name) + 1 for name in (PLACEHOLDER, MARKUP)}


def find_aids(output: Document, furigana: Furigana | None, *, word_spacing: bool) -> list[Edit]:
    """Gives the insertions, in order, that add the aids to a document. Its own ruby gets none."""
    titles = bytearray(len(output.prose.text))
    fill(titles, output.prose.titles, 1)
    aids: list[Edit] = []
    for span in output.sentences:
        kind = None if furigana == "ruby" and titles[span[0]] else furigana
        aids += sorted(_sentence_aids(output, span, kind, word_spacing), key=Edit.place)
    damaged = bytearray(len(output.prose.source) + 1)
    fill(damaged, [(start, end + 1) for start, end in damaged_blocks(output, aids)], 1)
    return [aid for aid in aids if not damaged[aid.start]]


def with_aids(edits: Sequence[Edit], aids: Sequence[Edit]) -> tuple[Edit, ...]:
    """Gives edits of the source that make `edits`, and then the `aids`, which count in their output."""
    joined: list[Edit] = []
    waiting, shift = list(reversed(aids)), 0
    for edit in edits:
        first = edit.start + shift
        while waiting and waiting[-1].start <= first:
            joined.append(_moved(waiting.pop(), -shift))
        pieces, position = [], 0
        while waiting and waiting[-1].start < first + len(edit.replacement):
            aid = waiting.pop()
            pieces += [edit.replacement[position : aid.start - first], aid.replacement]
            position = aid.start - first
        joined.append(replace(edit, replacement="".join([*pieces, edit.replacement[position:]])))
        shift += len(edit.replacement) - (edit.end - edit.start)
    return (*joined, *(_moved(aid, -shift) for aid in reversed(waiting)))


def _moved(aid: Edit, shift: int) -> Edit:
    return Edit(aid.start + shift, aid.end + shift, aid.replacement)


def _sentence_aids(output: Document, span: Span, furigana: Furigana | None, spacing: bool) -> Iterator[Edit]:
    """At one place, a reading ends before a space, and the next one starts after it."""
    sentence, places, prose = output.sentences[span].text, output.places(*span), output.prose
    language = language_of(sentence)
    starts = []
    for start, end, reading in language.furigana(sentence) if furigana else ():
        first, last = places[start], places[end - 1] + 1
        if _CLOSED.intersection(output.locks[first:last]):
            continue
        if furigana == "brackets":
            yield _insertion(prose.after(last - 1), f"（{reading}）")
        elif not prose.has_markup(first, last) and (around := _ruby_span(output, first, last)):
            starts.append(_insertion(around[0], "<ruby>"))
            yield _insertion(around[1], f"<rt>{reading}</rt></ruby>")
    for start in language.phrase_starts(sentence) if spacing else ():
        place = places[start]
        if not start or prose.text[place - 1].isspace() or prose.text[place].isspace():
            continue
        if not _is_inside_closed(output, place):
            yield _insertion(prose.after(place - 1), " ")
    yield from starts


def _is_inside_closed(output: Document, place: int) -> bool:
    """Two words that each have a reading of their own may still be set apart."""
    prose = output.prose
    ends_word = prose.ends[place - 1] in prose.closers or prose.text[place - 1] in "）)》"
    return output.locks[place - 1] in _CLOSED and output.locks[place] in _CLOSED and not ends_word


def _ruby_span(output: Document, first: int, last: int) -> Span | None:
    """Markdown's emphasis fails between a letter and a tag, so ruby goes around it or is left out."""
    prose = output.prose
    source, start, end = prose.source, prose.starts[first], prose.ends[last - 1]
    if not prose.blocks:
        return start, end
    follows_element = first > 0 and prose.after(first - 1) == start
    marks = "" if follows_element else _marks(source[max(0, start - 3) : start][::-1])
    closing = _marks(source[end : end + 3]) if end in prose.closers else ""
    if marks == closing:
        return start - len(marks), end + len(marks)
    before = source[start - len(marks) - 1 : start - len(marks)]
    after = source[end + len(closing) : end + len(closing) + 1]
    return None if (marks and before.isalnum()) or (closing and after.isalnum()) else (start, end)


def _marks(text: str) -> str:
    """Gives the marks of emphasis with which a text starts."""
    return text[: len(text) - len(text.lstrip("*_~"))]


def _insertion(position: int, text: str) -> Edit:
    return Edit(position, position, text)
