"""A rewrite ends as its source does, and closes its brackets and quotations."""

import re

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis

_ENDING = re.compile(r"([.!?:;,…。！？．：、]?)[\s\"'”’)\]」』）]*$")
_BRACKETS = dict(zip("([「『（“", ")]」』）”", strict=True))


class Ending(Check):
    name = "ending"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        count_dangling = source.language.count_dangling
        return (
            last_mark(output.text) != last_mark(source.text)
            or count_dangling(output.text) > count_dangling(source.text)
            or _count_unclosed(output.text) > _count_unclosed(source.text)
        )


def last_mark(text: str) -> str:
    """A question stays a question, and a line that opens a list keeps its colon. Other stops are alike."""
    mark = match[1] if (match := _ENDING.search(text[-12:])) else ""
    return "." if mark and mark in "!…。！？．" else mark


def _count_unclosed(text: str) -> int:
    brackets = sum(abs(text.count(left) - text.count(right)) for left, right in _BRACKETS.items())
    return brackets + text.count('"') % 2
