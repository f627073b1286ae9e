"""A limit stays a limit of the same kind: "under 5" may become "<5", but neither ">5" nor "5"."""

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis


class Comparisons(Check):
    name = "comparisons"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        limits = source.language.limits
        return limits(source.text) != limits(output.text)
