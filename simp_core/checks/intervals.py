"""How often something happens may be put in other words, but not changed."""

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis


class Intervals(Check):
    name = "intervals"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        intervals = source.language.intervals
        return intervals(source.text) != intervals(output.text)
