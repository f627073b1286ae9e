"""The prose of a text, with the place in the source of each of its characters."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field

from simp_core.documents.sentences import Span
from simp_core.errors import InputError

HARD_BREAK, BLOCK_BREAK = "\u2028", "\u2029"
_LONGEST_CODE = 60


class TooDeepError(InputError):
    """The markup of a text is nested past its format's limit."""


@dataclass
class Prose:
    """What a reader sees of `source`. `text[i]` is written at `source[starts[i] : ends[i]]`.

    Whatever lies between two characters in the source is markup. `opaque`, `asides` and `kept` are spans
    of `text`, and no edit may touch any of them.
    """

    source: str
    text: str
    starts: Sequence[int]
    ends: Sequence[int]
    flows: bool = False
    """Whether a line break is only a space, as it is in a paragraph of HTML or Markdown."""
    opaque: list[Span] = field(default_factory=list)
    """Stand-ins for what is no prose but has a part in a sentence, such as code."""
    asides: list[Span] = field(default_factory=list)
    """Images and footnote marks, which belong to no sentence unless they lie inside one."""
    kept: list[Span] = field(default_factory=list)
    """Words that are read with their sentence, and must stay."""
    titles: list[Span] = field(default_factory=list)
    """Spans of `text` that cannot hold a tag."""
    closers: dict[int, int] = field(default_factory=dict)
    """The end of each closing tag in the source, by its start."""
    html_blocks: list[Span] = field(default_factory=list)
    """The spans of a Markdown source that are read as HTML."""
    blocks: list[tuple[Span, tuple[str, ...]]] = field(default_factory=list)
    """Each block of a Markdown source, with the kinds of markup that were found before and in it."""

    def has_markup(self, start: int, end: int) -> bool:
        """Tells whether there is markup between any two characters of `text[start:end]`."""
        if self.text is self.source:
            return False
        return any(self.ends[place] < self.starts[place + 1] for place in range(start, end - 1))

    def after(self, place: int) -> int:
        """Gives the place in the source after `text[place]` and the elements that end with it."""
        position = self.ends[place]
        while position in self.closers:
            position = self.closers[position]
        return position


class ProseBuilder:
    """Collects the prose that a parser finds. Its methods take spans of the source, in their order."""

    def __init__(self, source: str, *, flows: bool) -> None:
        self._pieces: list[str] = []
        self._starts, self._ends = array("i"), array("i")
        self.prose = Prose(source, "", self._starts, self._ends, flows)

    def __len__(self) -> int:
        return len(self._starts)

    def literal(self, start: int, end: int) -> None:
        """Adds characters that stand for themselves."""
        if start >= end:
            return
        self._pieces.append(self.prose.source[start:end])
        self._starts.extend(range(start, end))
        self._ends.extend(range(start + 1, end + 1))

    def character(self, start: int, end: int, text: str) -> None:
        """Adds what an entity or an escape stands for. An edit cannot take a part of one."""
        span = self._add(start, end, text)
        if len(text) > 1:
            self.prose.kept.append(span)

    def code(self, start: int, end: int, content: str) -> None:
        """Adds a stand-in in backticks, which every system leaves alone."""
        content = " ".join(content.split())
        shown = content if 0 < len(content) <= _LONGEST_CODE and "`" not in content else "code"
        self.prose.opaque.append(self._add(start, end, f"`{shown}`"))

    def image(self, start: int, end: int) -> None:
        self.prose.asides.append(self._add(start, end, "{image}"))

    def hard_break(self, start: int, end: int) -> None:
        self.prose.kept.append(self._add(start, end, HARD_BREAK))

    def block_break(self) -> None:
        """Ends a unit, such as a cell or a heading, so that no sentence runs on into the next."""
        if self._pieces and self._pieces[-1] != BLOCK_BREAK:
            self._add(self._ends[-1], self._ends[-1], BLOCK_BREAK)

    def text_since(self, length: int) -> str:
        """Gives the last of the text, from the time when there were `length` characters."""
        missing, pieces = len(self) - length, []
        for piece in reversed(self._pieces):
            if missing <= 0:
                break
            pieces.append(piece[-missing:])
            missing -= len(piece)
        return "".join(reversed(pieces))

    def finish(self) -> Prose:
        self.prose.text = "".join(self._pieces)
        return self.prose

    def _add(self, start: int, end: int, text: str) -> Span:
        if text:
            self._pieces.append(text)
            self._starts.extend([start] * len(text))
            self._ends.extend([end] * len(text))
        return len(self) - len(text), len(self)
