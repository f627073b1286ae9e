"""The formats, and which of them a text is in."""

import re
from typing import Protocol

from simp_core.documents.elements import KNOWN
from simp_core.documents.html import Html
from simp_core.documents.markdown import FRONT_MATTER, Markdown
from simp_core.documents.prose import Prose
from simp_core.options import Markup

_ANY_MARKUP = re.compile(r"[<>&`*_#|\]~\t]|---|\+\+\+|    ")
_PAGE = re.compile(r"[\s\ufeff]*<(?:!doctype|html|\?xml)", re.IGNORECASE)
_STARTS_WITH_TAG = re.compile(r"[\s\ufeff]*<[A-Za-z!]")
_TAG = re.compile(r"</?([A-Za-z][A-Za-z\d]{0,10})(?:\s[^<>]{0,2000})?/?>")
_ENTITY_OR_COMMENT = re.compile(r"&(?:#\d{2,7}|#x[\da-fA-F]{2,6}|[A-Za-z][A-Za-z\d]{1,9});|<!--")
_SURELY_MARKDOWN = re.compile(
    r"""
      ^[ \t>*+\-\d.\ufeff]{0,40} (?:```|~~~)
    | ^\ufeff?\#{1,6}[ ]
    | ^[ \t>]{0,40} \|?[ ]?:?-+:?[ ]?\|[ :|-]*$
    | ^[ ]{0,3}\[[^\]\n]{1,100}\]:[ ]
    """,
    re.VERBOSE | re.MULTILINE,
)
_LIKELY_MARKDOWN = re.compile(
    r"""
      \]\([^()\n]{1,500}\)
    | `[^`\n]{1,200}`(?![\w`'])
    | (?<![*_A-Za-z\d]) (\*{1,3}|_{1,2}|~~) [^\s*_] [^*_\n]{0,200}+ (?<!\s) \1
    | ^>[ ]
    | :\n\n (?:[ ]{4}|\t) [ \t]{0,40}+ (?![-*+•]|\(?\w{1,3}[.)])
    """,
    re.VERBOSE | re.MULTILINE,
)


class Format(Protocol):
    def read(self, source: str) -> Prose:
        """Finds the prose of a text. Raises `TooDeepError` past the format's limit on nesting."""

    def escape(self, prose: Prose, position: int, text: str) -> str:
        """Gives plain text as it must be written at this place of the source."""


class Plain:
    def read(self, source: str) -> Prose:
        return Prose(source, source, range(len(source)), range(1, len(source) + 1))

    def escape(self, prose: Prose, position: int, text: str) -> str:
        return text


_FORMATS: dict[Markup, Format] = {"html": Html(), "markdown": Markdown(), "text": Plain()}


def format_of(text: str, markup: Markup | None) -> Format:
    """Gives the format that was named, or else the one whose marks the text has.

    A text that only holds some markup may still be laid out by its lines, so they are read as in plain text.
    """
    if markup or not _ANY_MARKUP.search(text):
        return _FORMATS[markup or "text"]
    if _PAGE.match(text):
        return _FORMATS["html"]
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if FRONT_MATTER.match(text) or _SURELY_MARKDOWN.search(text):
        return Markdown(flows=False)
    has_tags = any(tag[1].lower() in KNOWN for tag in _TAG.finditer(text))
    if has_tags and _STARTS_WITH_TAG.match(text):
        return _FORMATS["html"]
    if _LIKELY_MARKDOWN.search(text):
        return Markdown(flows=False)
    return Html(flows=False) if has_tags or _ENTITY_OR_COMMENT.search(text) else _FORMATS["text"]
