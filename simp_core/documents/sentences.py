"""Finds the sentences of a text, leaving its layout outside them."""

import re
import unicodedata
from collections.abc import Iterator

from simp_core.languages.registry import language_of, recognised_in

Span = tuple[int, int]

_LINE = re.compile(r"[^\n\r\v\f\x85\u2028\u2029]+")
_LINE_BREAK = re.compile(r"[ \t]*+(?:\r\n|\n|\r)[ \t]*")
_WRAP = re.compile(r"(?<![ \t])" + _LINE_BREAK.pattern)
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
# Without spaces a line is wrapped anywhere, and only a heading is narrower than this.
_WRAPPED_UNSPACED_LINE = 12
# The splitter's time grows faster than a line's length, so it gets no more than this at once.
_WINDOW, _OVERLAP = 4000, 100
ABBREVIATION = re.compile(
    r"\b(?:al|appt|approx|apt|arts?|asst|ave|avg|ca|cf|ch|dept|e\.g|eq|esp|est|etc|excl|ext|figs?|govt|i\.e"
    r"|incl|max|min|misc|nos?|paras?|pp?|refs?|regs?|resp|sch|sec|tel|viz|vols?|vs)\.(?: ?\[\d{1,4}\])?\Z",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"[(\[]?[\d$£€]|[a-z]")


def sentence_spans(text: str) -> list[Span]:
    """Where each sentence starts and ends. Blank space, tabs and list markers lie between the spans."""
    spans = []
    for start, end in _paragraphs(text):
        flat = _WRAP.sub(lambda gap: " " * len(gap[0]), text[start:end])
        for cell in _CELL.finditer(flat):
            offset = start + cell.start()
            spans += [(offset + first, offset + last) for first, last in _split_cell(cell[0])]
    return spans


def count_sentences(line: str) -> int:
    return sum(1 for _ in _split(line))


def is_closed(line: str) -> bool:
    """Tells whether a line ends as a sentence does."""
    return bool(_CLOSED.search(line[-8:]))


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def width(line: str) -> int:
    """Gives the columns that a line takes."""
    return len(line) if line.isascii() else len(line) + sum(map(is_wide, line))


def _split_cell(line: str) -> list[Span]:
    """The stop of an abbreviation ends no sentence if a number or a small letter follows it."""
    spans: list[Span] = []
    for start, end in _split_speech(line):
        stop = spans[-1][1] if spans else 0
        if spans and _GOES_ON.match(line, start) and ABBREVIATION.search(line, max(0, stop - 16), stop):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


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
    """Takes a long line a window at a time. The last sentence of a window may go on, and is read again."""
    language = recognised_in(line)
    offset, begun = 0, None
    while offset < len(line):
        found = language.sentences(line[offset : offset + _WINDOW])
        spans = [(offset + start, offset + end) for start, end in found]
        if begun is not None:
            spans[:1] = [(begun, spans[0][1] if spans else begun + len(line[begun:offset].rstrip()))]
        offset, begun = offset + _WINDOW, None
        if spans and offset < len(line):
            start = spans.pop()[0]
            if offset - start <= _WINDOW // 2:
                offset = start
            else:
                offset, begun = offset - _OVERLAP, start
        yield from spans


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
    columns = width(line[:_WRAPPED_LINE])
    language = language_of(line[-8:])
    narrowest = _WRAPPED_LINE / 3 if language.writes_spaces else _WRAPPED_UNSPACED_LINE
    if language.hangs(line) and columns >= narrowest:
        return True
    return not is_closed(line) and (following[0].islower() or columns >= _WRAPPED_LINE)
