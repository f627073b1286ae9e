"""Finds the sentences of a text, leaving its layout outside them."""

import re
import unicodedata
from collections.abc import Iterator

from simp_core.languages.registry import language_of, recognised_in

Span = tuple[int, int]

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_LINE_BREAK = re.compile(r"[ \t]*(?:\r\n|\n|\r)[ \t]*")
_INDENT = re.compile(r"[\s\ufeff]*")
_MARKER = re.compile(
    r"(?:(?:[-*+•‣◦▪–>]+|#{1,6}|\(?(?:\d{1,3}(?:\.\d+)*|[a-z]|[ivx]+)[.)]|\[[ x]\])\s+"
    r"|(?:[・●○■□◆◇※①-⑳]|（\d{1,3}）|\d{1,3}．(?!\d))\s*)+"
)
_CLOSED = re.compile(r"[.!?:…。！？：．][\"'”’)\]」』）]*$")
_QUOTE = re.compile('["“”]')
_REPORTED = re.compile('[.?!](?=["”] [a-z])')
_CELL = re.compile(r"[^\t]+")
# A line this long that stops without punctuation was wrapped; a shorter one is a heading or an address.
_WRAPPED_LINE = 60


def sentence_spans(text: str) -> list[Span]:
    """Where each sentence starts and ends. Blank space, tabs and list markers lie between the spans."""
    spans = []
    for start, end in _paragraphs(text):
        flat = _LINE_BREAK.sub(lambda gap: " " * len(gap[0]), text[start:end])
        for cell in _CELL.finditer(flat):
            offset = start + cell.start()
            spans += [(offset + first, offset + last) for first, last in _split_speech(cell[0])]
    return spans


def count_sentences(line: str) -> int:
    return sum(1 for _ in _split(line))


def _split_speech(line: str) -> Iterator[Span]:
    """Splits inside quotations too. A quotation mark belongs to a sentence only if its partner does."""
    previous = 0
    for start, end in _split(_QUOTE.sub(" ", _REPORTED.sub(",", line))):
        marks = [mark.start() for mark in _QUOTE.finditer(line, start, end)]
        if marks and not _opens(line, marks[0]) and start and _QUOTE.match(line, start - 1):
            start -= 1
        if marks and _opens(line, marks[-1]) and _QUOTE.match(line, end):
            end += 1
        yield max(start, previous), (previous := end)


def _opens(line: str, mark: int) -> bool:
    return line[mark] == "“" or (line[mark] == '"' and line[mark - 1] in " ([")


def _split(line: str) -> Iterator[Span]:
    return recognised_in(line).sentences(line)


def _paragraphs(text: str) -> list[Span]:
    """Runs of lines, each but the last of which stops in mid-sentence."""
    paragraphs: list[Span] = []
    previous = ""
    for line in _LINE.finditer(text):
        indent = _INDENT.match(text, line.start(), line.end())
        start = indent.end() if indent else line.start()
        marker = _MARKER.match(text, start, line.end())
        content = text[marker.end() if marker else start : line.end()]
        start, content = line.end() - len(content), content.rstrip()
        if not content:
            continue
        adjacent = paragraphs and _LINE_BREAK.fullmatch(text, paragraphs[-1][1], start)
        if adjacent and _continues(previous, content):
            paragraphs[-1] = (paragraphs[-1][0], start + len(content))
        else:
            paragraphs.append((start, start + len(content)))
        previous = "" if marker and "#" in marker[0] else content
    return paragraphs


def _continues(line: str, following: str) -> bool:
    if not line or "\t" in line or "\t" in following:
        return False
    width = len(line) + sum(
        unicodedata.east_asian_width(character) in "WF" for character in line[:_WRAPPED_LINE]
    )
    if language_of(line[-8:]).hangs(line) and width >= _WRAPPED_LINE / 3:
        return True
    return not _CLOSED.search(line[-8:]) and (following[0].islower() or width >= _WRAPPED_LINE)
