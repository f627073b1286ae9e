"""Tells hard-wrapped paragraphs from lines that are texts of their own."""

from collections.abc import Sequence
from itertools import pairwise

from simp_core.documents.sentences import is_closed, width
from simp_core.languages.registry import language_of

_NARROWEST, _WIDEST = 30, 130


def looks_wrapped(lines: Sequence[str]) -> bool:
    """Tells whether many lines run to one margin and stop there in the middle of a sentence."""
    lines = [line.strip() for line in lines]
    widths = sorted(width(line) for line in lines if line)
    margin = widths[len(widths) * 9 // 10] if widths else 0
    if not _NARROWEST <= margin <= _WIDEST or not any(map(is_closed, lines)):
        return False
    cut = sum(
        width(line) >= 0.75 * margin and not is_closed(line) and _goes_on(following)
        for line, following in pairwise(lines)
    )
    return cut >= max(2, len(widths) / 5)


def _goes_on(line: str) -> bool:
    return line[:1].islower() or not language_of(line[:1]).writes_spaces
