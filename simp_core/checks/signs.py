"""A negative number stays negative, and no other becomes so."""

import re

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis

_NEGATIVE = re.compile(
    r"(?:(?<![\w)%.,] )(?<![\w)%-])[-−]|(?<=[^\d%] )[-−]|\bminus )[$£€¥]?(\d+(?:[.,]\d+)*)"
)


class Signs(Check):
    name = "signs"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        return set(_NEGATIVE.findall(source.text)) != set(_NEGATIVE.findall(output.text))
