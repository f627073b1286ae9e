"""A word may not become its opposite."""

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis


class Opposites(Check):
    name = "opposites"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        return source.language.swaps_opposites(source.text, output.text)
