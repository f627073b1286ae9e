"""Addresses, code and markup come through character for character, and in their order."""

from simp_core.checks.base import Check
from simp_core.documents.protected import protected_spans
from simp_core.languages.analysis import Analysis


class Protected(Check):
    name = "protected"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        return _parts(source.text) != _parts(output.text)


def _parts(text: str) -> list[str]:
    return [text[start:end] for start, end in protected_spans(text)]
