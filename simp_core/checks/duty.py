"""What someone must do stays a duty."""

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis


class Duty(Check):
    name = "duty"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        return source.language.drops_duty(source.text, output.text)
