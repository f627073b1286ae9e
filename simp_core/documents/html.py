"""Reads HTML with Python's own parser, which gives the place of everything that it finds."""

import html
import re
from collections.abc import Callable
from html.parser import HTMLParser

from simp_core.documents.elements import RAW_TEXT, Elements
from simp_core.documents.placeholders import without_templates
from simp_core.documents.prose import Prose, ProseBuilder

_ENTITY = re.compile(r"&(?:#\d{1,8}|#[xX][\da-fA-F]{1,8}|[A-Za-z][A-Za-z\d]{1,31});?")
# The parser would decode entities, losing their places, and reads the other two unlike a browser.
_MISREAD = re.compile(r"&|(?<=<!)\[|-(?=-\s{1,100}>)")


class Html:
    def __init__(self, *, flows: bool = True) -> None:
        self._flows = flows

    def read(self, source: str) -> Prose:
        builder = ProseBuilder(source, flows=self._flows)
        read_html(without_templates(source), 0, Elements(builder))
        return builder.finish()

    def escape(self, prose: Prose, position: int, text: str) -> str:
        return html.escape(text, quote=False)


def read_html(markup: str, offset: int, elements: Elements) -> None:
    """Reads a piece of HTML that starts at `offset` in the source. What follows an unfinished tag stays."""
    parser = _Parser(markup, offset, elements)
    parser.feed(_MISREAD.sub("_", markup))
    parser.reach()


class _Parser(HTMLParser):
    """A piece ends where the next one starts, so each is handled when the next is reached."""

    CDATA_CONTENT_ELEMENTS = tuple(RAW_TEXT)  # type: ignore[misc]

    def __init__(self, markup: str, offset: int, elements: Elements) -> None:
        super().__init__()
        self._markup, self._base, self._elements = markup, offset, elements
        self._lines = [0, *(line.end() for line in re.finditer("\n", markup))]
        self._waiting: Callable[[int, int], None] | None = None
        self._start = 0

    def reach(self, handle: Callable[[int, int], None] | None = None) -> None:
        """Handles the piece that ends here, and notes how to handle the one that starts here."""
        line, column = self.getpos()
        position = self._base + self._lines[line - 1] + column
        if self._waiting:
            self._waiting(self._start, position)
        self._waiting, self._start = handle, position

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.reach(lambda start, end: self._elements.open(tag, dict(reversed(attrs)), start, end))

    def handle_endtag(self, tag: str) -> None:
        self.reach(lambda start, end: self._elements.close(tag, start, end))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        def handle(start: int, end: int) -> None:
            self._elements.open(tag, dict(reversed(attrs)), start, end)
            self._elements.close(tag, start, end)

        self.reach(handle)

    def handle_data(self, data: str) -> None:
        # The parser hands back as text a tag that it cannot make sense of.
        is_tag = len(data) > 1 and data[0] == "<"
        self.reach(None if is_tag else lambda start, end: self._text(start, min(end, start + len(data))))

    def handle_comment(self, data: str) -> None:
        self.reach()

    def handle_decl(self, decl: str) -> None:
        self.reach()

    def handle_pi(self, data: str) -> None:
        self.reach()

    def _text(self, start: int, end: int) -> None:
        for entity in _ENTITY.finditer(self._markup, start - self._base, end - self._base):
            if (decoded := html.unescape(entity[0])) != entity[0]:
                self._elements.text(start, self._base + entity.start())
                start = self._base + entity.end()
                self._elements.text(self._base + entity.start(), start, decoded)
        self._elements.text(start, end)
