"""Two numbers may move with their clauses, but may not take each other's place."""

from itertools import combinations

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis

_CONTEXT = 2


class NumberOrder(Check):
    name = "number_order"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        old, new = _contexts(source.keys), _contexts(output.keys)
        for first, second in combinations([number for number in old if number in new][:50], 2):
            stayed = _shared(old[first], new[first]) + _shared(old[second], new[second])
            swapped = _shared(old[first], new[second]), _shared(old[second], new[first])
            if all(swapped) and sum(swapped) > stayed:
                return True
        return False


def _contexts(keys: list[str]) -> dict[str, set[tuple[int, str]]]:
    """Gives each number's neighbours, with their distances from it."""
    contexts: dict[str, set[tuple[int, str]]] = {}
    for place, key in enumerate(keys):
        if key[0].isdecimal():
            near = range(max(0, place - _CONTEXT), min(len(keys), place + _CONTEXT + 1))
            neighbours = {(other - place, keys[other]) for other in near if not keys[other][0].isdecimal()}
            contexts.setdefault(key, set()).update(neighbours)
    return contexts


def _shared(first: set[tuple[int, str]], second: set[tuple[int, str]]) -> int:
    return len(first & second)
