"""A text as sentences of plain prose, and the places in it that no edit may touch."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from simp_core.documents import dirty
from simp_core.documents.formats import Format
from simp_core.documents.placeholders import overwritten, placeholders
from simp_core.documents.prose import BLOCK_BREAK, HARD_BREAK
from simp_core.documents.protected import protected_spans
from simp_core.documents.quotations import quotations
from simp_core.documents.sentences import Span, is_wide, sentence_spans
from simp_core.languages.tokens import has_letters

# The names under which an edit is refused. Where several apply to one place, the last holds.
CAPITALS, BROKEN_WORD, QUOTATION, PLACEHOLDER, MARKUP = LOCKS = (
    "capitals",
    "broken_word",
    "quotation",
    "placeholder",
    "markup",
)
_GAP = re.compile(rf"[\s{dirty.INVISIBLE}]{{2,}}|[^\S ]|[{dirty.INVISIBLE}]|{dirty.READING}")
_LINE_BREAK = re.compile(f"[\r\n{HARD_BREAK}]")
_FLOWING = str.maketrans({**dict.fromkeys("\n\r\t\v\f\x85", " "), HARD_BREAK: "\n"})
_OWN_LINE_BEFORE = re.compile(rf"(?:\A|[\n{BLOCK_BREAK}])[ \t]*\Z")
_OWN_LINE_AFTER = re.compile(rf"[ \t\r]{{0,40}}(?:[\n{BLOCK_BREAK}]|\Z)")
_SMALL_LETTER = re.compile(" [a-z]")


class ProseSentence(NamedTuple):
    """`source[start:end]` reads as `text`, which is what a rewriter gets."""

    start: int
    end: int
    text: str


class Document:
    """`sentences` gives each sentence that has words by its span in the prose."""

    def __init__(self, source: str, kind: Format) -> None:
        self.format = kind
        self.prose = prose = kind.read(source)
        # The sentence splitter cannot take half a surrogate pair.
        text = prose.text.encode(errors="replace").decode()
        code = dict.fromkeys([*prose.opaque, *prose.asides], "x")
        self._fields, self._statements = placeholders(overwritten(text, code))
        self._emoji = [] if text.isascii() else [found.span() for found in dirty.EMOJI.finditer(text)]
        fills = dict.fromkeys([*prose.opaque, *self._fields], "Xx")
        fills |= {span: _aside_fill(text, span) for span in [*prose.asides, *self._statements]}
        self._view = overwritten(text, fills)
        words = overwritten(text, dict.fromkeys(fills, " "))
        spans = sentence_spans(self._view.translate(_FLOWING) if prose.flows else self._view)
        if self._emoji:
            without_emoji = overwritten(self._view, dict.fromkeys(self._emoji, " "))
            spans = [_stripped(without_emoji, *span) for span in spans]
        self.sentences: dict[Span, ProseSentence] = {
            (start, end): ProseSentence(prose.starts[start], prose.ends[end - 1], self.plain(start, end))
            for start, end in spans
            if has_letters(words[start:end])
        }

    def plain(self, start: int, end: int) -> str:
        """Gives a span of the prose with single spaces, and without soft hyphens or readings."""
        return _GAP.sub(_read_gap, self.prose.text[start:end])

    def places(self, start: int, end: int) -> Sequence[int]:
        """Gives where each character of `plain(start, end)` begins in the prose, and then `end`.

        What is not read belongs to the character before it.
        """
        places: list[int] = []
        position = start
        for gap in _GAP.finditer(self.prose.text[start:end]):
            places += range(position, start + gap.start() + len(_read_gap(gap)))
            position = start + gap.end()
        rest = range(position, end + 1)
        return [*places, *rest] if places else rest

    @cached_property
    def locks(self) -> bytearray:
        """Gives for each character of the prose 0, or the number in `LOCKS`, from 1, of what closes it."""
        view, prose = self._view, self.prose
        spans = {
            CAPITALS: dirty.capital_runs(view),
            BROKEN_WORD: dirty.broken_words(view),
            QUOTATION: quotations(view),
            PLACEHOLDER: [*self._fields, *self._statements, *self._emoji, *protected_spans(view)],
            MARKUP: self.marked,
        }
        locks = bytearray(len(prose.text))
        for number, name in enumerate(LOCKS, 1):
            fill(locks, spans[name], number)
        return locks

    @property
    def marked(self) -> list[Span]:
        """Gives the spans of the prose that its markup closes, and the words that have a reading."""
        prose = self.prose
        return [*prose.opaque, *prose.asides, *prose.kept, *dirty.words_with_readings(prose.text)]


def fill(marks: bytearray, spans: Iterable[Span], number: int) -> None:
    """Sets every place in these spans, each once however much they overlap."""
    position = 0
    for start, end in sorted(spans):
        start = max(start, position)
        if start < end:
            marks[start:end] = bytes([number]) * (end - start)
            position = end


def _stripped(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())


def _aside_fill(text: str, span: Span) -> str:
    """Gives what the sentence splitter sees for an image or a template's statement."""
    start, end = span
    opens_line = _OWN_LINE_BEFORE.search(text, max(0, start - 40), start)
    if text.find(BLOCK_BREAK, start, end) >= 0 or (opens_line and _OWN_LINE_AFTER.match(text, end)):
        return BLOCK_BREAK if text[start:end] != "{image}" else " "
    return "Xx" if _SMALL_LETTER.match(text, end) else " "


def _read_gap(gap: re.Match[str]) -> str:
    """A gap is one space, except inside a word, or where a line of a script without spaces was wrapped."""
    if gap[0][0] == "\u00ad" and _LINE_BREAK.search(gap[0]):
        return ""
    if not any(character.isspace() for character in gap[0]):
        return ""
    sides = gap.string[gap.start() - 1 : gap.start()] + gap.string[gap.end() : gap.end() + 1]
    return "" if _LINE_BREAK.search(gap[0]) and len(sides) == 2 and all(map(is_wide, sides)) else " "
