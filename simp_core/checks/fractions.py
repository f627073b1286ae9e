"""A fraction or a ratio keeps the order of its numbers."""

import re

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis

_FRACTION = re.compile(r"(\d+) ?[/⁄:] ?(\d+)|([¼-¾⅐-⅞])")


class Fractions(Check):
    name = "fractions"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        return set(_FRACTION.findall(source.text)) != set(_FRACTION.findall(output.text))
