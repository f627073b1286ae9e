"""A rewrite keeps its source's negations, though it may put "unclear" as "not clear"."""

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis


class Negation(Check):
    name = "negation"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        if source.negations == output.negations and not _flips_prefix(source, output):
            return False
        return source.possible_negations != output.possible_negations


def _flips_prefix(source: Analysis, output: Analysis) -> bool:
    """Tells whether a word gained or lost a negative prefix."""
    old, new = set(source.spellings), set(output.spellings)
    lost, added = old - new, new - old
    stems = source.language.negated_stems
    return bool(added.intersection(stems(list(lost))) or lost.intersection(stems(list(added))))
