"""A rewrite may neither lose a number nor invent one."""

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis


class Numbers(Check):
    name = "numbers"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        invented = output.numbers - source.possible_numbers
        lost = source.numbers - output.possible_numbers
        intervals = source.language.intervals
        return bool(invented or lost) or intervals(source.text) != intervals(output.text)
