"""A rewrite may not invent a name, join the halves of two, or put an ordinary word in the place of one."""

from itertools import pairwise

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis
from simp_core.rules.matching import find_changes


class Names(Check):
    name = "names"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        if source.language.new_names(source.text, output.text):
            return True
        return _joins_names(source, output) or _replaces_name(source, output)


def _joins_names(source: Analysis, output: Analysis) -> bool:
    whole = _names(source)
    for name in _names(output):
        known = [word for word in name if any(word in own for own in whole)]
        for first, second in pairwise(known):
            if not any(first in own and second in own for own in whole):
                return True
    return False


def _replaces_name(source: Analysis, output: Analysis) -> bool:
    if {word.forms[0] for word in source.names} <= {word.forms[0] for word in output.names}:
        return False
    name_starts = {word.start for word in source.names}
    old = [word.forms[0] for word in source.words]
    new = [word.forms[0] for word in output.words]
    for change in find_changes(old, new):
        loses_name = change.old and all(
            source.words[place].start in name_starts and old[place] not in new for place in change.old
        )
        if loses_name and any(
            output.is_content(new[place]) and new[place] not in old for place in change.new
        ):
            return True
    return False


def _names(analysis: Analysis) -> list[list[str]]:
    """Gives the runs of name words that have only a space between them."""
    names: list[list[str]] = []
    end = 0
    for word in analysis.names:
        if not names or analysis.text[end : word.start].strip():
            names.append([])
        names[-1].append(word.forms[1])
        end = word.end
    return names
