"""Finds quoted speech and quoted labels, which are someone else's words."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from simp_core.documents.sentences import Span

_PARAGRAPH_END = re.compile(r"\u2029|\n[ \t\r]*\n")
_DOUBLE = re.compile('["“”„]')
_SINGLE = re.compile("['‘’]")
_BRACKETS = re.compile("[「『«〝」』»〟]")
_ELISION = re.compile(r"(?:\d\ds?|em|til|tis|n)\b")
_BEFORE_OPENING = "([{:—–-/‘'“\""
# A quotation that is still open after so many characters, and past its paragraph, has lost its end.
_LONGEST = 2000


def quotations(text: str) -> Iterator[Span]:
    """Gives each quotation with its marks. One that lacks a mark reaches to that end of its paragraph."""
    if not (_DOUBLE.search(text) or _SINGLE.search(text) or _BRACKETS.search(text)):
        return
    edges = [0, *(end.start() for end in _PARAGRAPH_END.finditer(text)), len(text)]
    yield from _double(text, edges)
    yield from _single(text, edges)
    yield from _bracketed(text, edges)


def _double(text: str, edges: list[int]) -> Iterator[Span]:
    opened, closed = None, 0
    for mark in _DOUBLE.finditer(text):
        place = mark.start()
        first = _paragraph(edges, place)[0]
        here = opened is not None and opened >= first
        # A straight mark that touches no word is a ditto mark, or belongs to tokenised text.
        if not here and text[max(0, place - 1) : place + 2].strip() == '"':
            continue
        opens = _opens_double(text, place, is_open=here, is_low=here and text[opened or 0] == "„")
        if opened is not None and not here and (opens or place - opened > _LONGEST):
            yield opened, _paragraph(edges, opened)[1]
            opened = None
        if opens:
            opened = place if opened is None else opened
        elif opened is not None:
            yield opened, place + 1
            opened, closed = None, place
        elif not text[place - 1].isdigit():
            yield max(first, closed), place + 1
            closed = place
    if opened is not None:
        yield opened, _paragraph(edges, opened)[1]


def _opens_double(text: str, place: int, *, is_open: bool, is_low: bool) -> bool:
    before, after = text[place - 1 : place], text[place + 1 : place + 2]
    if text[place] != '"':
        return text[place] != "”" and not is_low
    if not before or before.isspace():
        return not is_open or after.isalnum()
    return not is_open and not before.isdigit() and (after.isalnum() or before in "([{")


def _single(text: str, edges: list[int]) -> Iterator[Span]:
    """An apostrophe looks the same, so only a pair within one paragraph counts."""
    opened = None
    for mark in _SINGLE.finditer(text):
        place = mark.start()
        before, after = text[place - 1 : place], text[place + 1 : place + 2]
        starts_word = not before or before.isspace() or before in _BEFORE_OPENING
        if mark[0] != "’" and starts_word and after.strip() and not _ELISION.match(text, place + 1):
            opened = place
        elif opened is not None and not before.isspace() and not (after.isascii() and after.isalnum()):
            if opened < _paragraph(edges, place)[0]:
                opened = None
                continue
            yield opened, place + 1
            # After an s it may have been a possessive, and then a later mark is the end.
            opened = place if before == "s" and after == " " else None


def _bracketed(text: str, edges: list[int]) -> Iterator[Span]:
    opened: list[int] = []
    for mark in _BRACKETS.finditer(text):
        place = mark.start()
        if opened and opened[-1] < min(place - _LONGEST, _paragraph(edges, place)[0]):
            yield from _unclosed(opened, edges)
            opened = []
        if mark[0] in "「『«〝":
            opened.append(place)
        elif opened:
            yield opened.pop(), place + 1
    yield from _unclosed(opened, edges)


def _unclosed(opened: list[int], edges: list[int]) -> Iterator[Span]:
    return ((place, _paragraph(edges, place)[1]) for place in opened)


def _paragraph(edges: list[int], place: int) -> Span:
    index = bisect_right(edges, place)
    return edges[index - 1], edges[index]
