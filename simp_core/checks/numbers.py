"""A rewrite may neither lose a number nor invent one."""

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis


class Numbers(Check):
    name = "numbers"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        if source.numbers == output.numbers:
            return False
        invented = output.numbers - source.possible_numbers
        lost = source.numbers - output.possible_numbers
        return bool(invented or lost)
