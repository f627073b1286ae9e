"""A rewrite may not drop a clause."""

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis
from simp_core.rules.matching import find_changes

# A stretch of the source with this many content words says something, and may not just vanish.
_CLAUSE_WORDS = 5


class Omission(Check):
    name = "omission"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        old, new = source.spellings, output.spellings
        kept = set(new)
        if sum(word not in kept for word in old) < _CLAUSE_WORDS:
            return False
        for change in find_changes(old, new):
            lost = [old[place] for place in change.old if old[place] not in kept]
            replaced = any(output.is_content(new[place]) for place in change.new)
            if not replaced and sum(map(source.is_content, lost)) >= _CLAUSE_WORDS:
                return True
        return False
