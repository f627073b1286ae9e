"""A number keeps the letters that multiply it, as in £300m."""

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis


class Magnitudes(Check):
    name = "magnitudes"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        magnitudes = source.language.magnitudes
        return magnitudes(source.text) != magnitudes(output.text)
