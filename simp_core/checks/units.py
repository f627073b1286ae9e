"""A number keeps its unit."""

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis


class Units(Check):
    name = "units"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        if not source.units:
            return False
        shared = source.units.keys() & output.units.keys()
        return any(source.units[number] - output.units[number] for number in shared)
