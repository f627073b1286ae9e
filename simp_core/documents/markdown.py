"""Reads CommonMark, with tables, strikethrough, front matter and HTML, through markdown-it."""

import html
import re
from bisect import bisect_right
from functools import cache
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.parser_inline import RuleFuncInlineType
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from simp_core.documents.elements import Elements
from simp_core.documents.html import read_html
from simp_core.documents.placeholders import without_templates
from simp_core.documents.prose import Prose, ProseBuilder, TooDeepError

# A list and its item are a level each.
MAX_DEPTH = 40
FRONT_MATTER = re.compile(
    r"\ufeff?\s{0,20}(?:---(?:[a-z]{2,4})?[ \t]*[\r\n](?:.*?[\r\n])??(?:---|\.\.\.)"
    r"|\+\+\+[ \t]*[\r\n](?:.*?[\r\n])??\+\+\+)[ \t]*(?=[\r\n]|\Z)",
    re.DOTALL,
)
_BRACKET = re.compile(r"\\.|[\[\]]")
_LINE_END = re.compile(r"\r\n?|\n")
_ANCHOR = re.compile(r"(?:\]\(|\]: |href=[\"'])#([^\s)\"']{1,200})")
_SPECIAL = re.compile(r"[\\`*_\[\]<|~]|&(?=#?\w+;)")
_BLOCK_MARKER = re.compile(r"^\d{1,9}(?=[.)](?: |$))|^(?=[#>+=-])")
_LINE_PREFIX = re.compile(r"(?:\A|[\r\n])[ \t>*+\-\d.)]*\Z")
# Ruby is the one markup that simp itself may add.
_RUBY = ("<ruby>", "<rt>", "</rt>", "</ruby>")
# These rules use up more of the source than their tokens tell.
_MEASURED_RULES = ("newline", "escape", "backticks", "link", "image", "autolink")


class Markdown:
    def __init__(self, *, flows: bool = True) -> None:
        self._flows = flows

    def read(self, source: str) -> Prose:
        return _Reader(source, flows=self._flows).read()

    def escape(self, prose: Prose, position: int, text: str) -> str:
        block = bisect_right(prose.html_blocks, position, key=lambda span: span[0])
        if block and position <= prose.html_blocks[block - 1][1]:
            return html.escape(text, quote=False)
        text = _SPECIAL.sub(r"\\\g<0>", text)
        if _BLOCK_MARKER.match(text) and _LINE_PREFIX.search(prose.source, max(0, position - 100), position):
            return _BLOCK_MARKER.sub(r"\g<0>\\", text, count=1)
        return text


class _Parser(MarkdownIt):
    """Nothing is rendered, so every address counts as one."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


@cache
def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"maxNesting": MAX_DEPTH + 2}).enable(["table", "strikethrough"])
    parser.disable(["inline", "text_join", "fragments_join"])
    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name in _MEASURED_RULES:
            ruler.at(name, _measured(rule))
    return parser


def _measured(rule: RuleFuncInlineType) -> RuleFuncInlineType:
    """Makes a rule note, on the last token that it adds, where it stopped reading."""

    def measure(state: StateInline, silent: bool) -> bool:
        count = len(state.tokens)
        matched = rule(state, silent)
        if len(state.tokens) > count:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return measure


class _Reader:
    """markdown-it gives a block's lines, and its text without the marks of its lists and quotations.

    Each block is parsed from a copy of its source that has spaces for those marks, so that places hold.
    """

    def __init__(self, source: str, *, flows: bool) -> None:
        front = FRONT_MATTER.match(source)
        start = front.end() if front else int(source.startswith("\ufeff"))
        body = without_templates(source[start:]).replace("\0", "\ufffd")
        self._body, self._text = body, " " * start + body
        self._lines = [start, *(start + end.end() for end in _LINE_END.finditer(body)), len(source)]
        self._anchors = {_slug(unquote(anchor)) for anchor in _ANCHOR.findall(source)}
        self._builder = ProseBuilder(source, flows=flows)
        self._elements = Elements(self._builder)
        self._references: dict[str, Any] = {}
        self._position = start

    def read(self) -> Prose:
        kinds: list[str] = []
        for token in _parser().parse(self._body, self._references):
            if token.level > MAX_DEPTH:
                raise TooDeepError(f"lists and quotations are nested more than {MAX_DEPTH} deep")
            kinds.append(token.type)
            if token.type in ("inline", "html_block") and token.content.strip():
                start, content = self._locate(token, kinds[-2] if token.type == "inline" else token.type)
                if token.type == "inline":
                    kinds += self._read_inline(start, content, is_heading=kinds[-2] == "heading_open")
                else:
                    self._builder.prose.html_blocks.append((start, start + len(content)))
                    read_html(content, start, self._elements)
                self._builder.block_break()
                self._builder.prose.blocks.append(((start, start + len(content)), tuple(kinds)))
                kinds = []
        return self._builder.finish()

    def _locate(self, token: Token, kind: str) -> tuple[int, str]:
        """Gives where a block's content starts, and that content at the width that it has in the source."""
        number = token.map[0] if token.map else 0
        pieces: list[str] = []
        first = -1
        # A table has taken the backslash off each pipe in a cell.
        content = token.content.replace("|", "\\|") if kind in ("td_open", "th_open") else token.content
        for line in content.split("\n"):
            if line := line.strip(" \t"):
                low, high = max(self._lines[number], self._position), self._lines[number + 1]
                is_last_on_line = kind in ("paragraph_open", "html_block")
                start = (self._text.rfind if is_last_on_line else self._text.find)(line, low, high)
                if start < 0:
                    break
                if first < 0:
                    first = start
                else:
                    pieces.append(_blank(self._text[self._position : start]))
                pieces.append(line)
                self._position = start + len(line)
            number += 1
        return max(first, 0), "".join(pieces)

    def _read_inline(self, offset: int, content: str, *, is_heading: bool) -> list[str]:
        """Reads a paragraph, a heading or a cell, and gives the kinds of markup in it."""
        _check_brackets(content)
        builder, length = self._builder, len(self._builder)
        tokens = _parser().inline.parse(content, _parser(), self._references, [])
        self._elements.open("p", {}, offset, offset)
        position, label, in_address = 0, length, False
        for token in tokens:
            written = token.content if token.type in ("text", "html_inline") else token.markup
            if token.markup == "autolink":
                in_address = token.type == "link_open"
            if in_address:
                continue
            end = token.meta.get("end", position + (1 if token.type == "link_open" else len(written)))
            if token.type == "link_open":
                label = len(builder)
            elif token.type == "link_close" and content[position:end] in ("]", "][]"):
                # Such a link finds its address by its text.
                builder.prose.kept.append((label, len(builder)))
            self._read_token(token, offset + position, offset + end)
            position = end
        if is_heading and _slug(builder.text_since(length)) in self._anchors:
            builder.prose.kept.append((length, len(builder)))
        self._elements.close("p", offset + position, offset + position)
        marks = [token for token in tokens if token.type not in ("text", "text_special")]
        return [mark.type for mark in marks if mark.content not in _RUBY]

    def _read_token(self, token: Token, start: int, end: int) -> None:
        builder, elements = self._builder, self._elements
        if token.type == "text":
            elements.text(start, end)
        elif token.type == "text_special":
            elements.text(start, end, token.content)
        elif token.type == "softbreak":
            elements.text(start, end, "\n")
        elif token.type == "html_inline":
            read_html(token.content, start, elements)
        elif not elements.visible:
            return
        elif token.type == "hardbreak":
            builder.hard_break(start, end)
        elif token.type == "code_inline" or token.markup == "autolink":
            builder.code(start, end, builder.prose.source[start:end].strip("`<>"))
        elif token.type == "image":
            builder.image(start, end)
        elif token.nesting < 0:
            builder.prose.closers[start] = end


def _blank(gap: str) -> str:
    """Gives a line end and the next line's marks as one line feed among as many other characters."""
    before = _LINE_END.split(gap, maxsplit=1)[0]
    return f"{before}\n".ljust(len(gap))


def _check_brackets(content: str) -> None:
    depth = 0
    for mark in _BRACKET.findall(content):
        depth = max(0, depth + (mark == "[") - (mark == "]"))
        if depth > MAX_DEPTH:
            raise TooDeepError(f"brackets are nested more than {MAX_DEPTH} deep")


def _slug(heading: str) -> str:
    """Gives what the anchors that site generators make of a heading have in common."""
    return "".join(filter(str.isalnum, heading.lower()))
