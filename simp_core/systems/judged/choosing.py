"""Chooses, among a sentence's judged suggestions, those that can be made together."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from simp_core.languages.suggestions import Suggestion
from simp_core.model.judge import Verdict
from simp_core.results import Edit

# More than this many would make a sentence harder to read.
_MOST_OF_KIND = {"explain": 2, "split": 1}
_NOUNS = ("noun", "mass")


class Judged(NamedTuple):
    suggestion: Suggestion
    verdict: Verdict
    asked_for: bool = False
    """Whether it applies one of the user's own rules, which go before all others."""

    @property
    def worth(self) -> float:
        """An error costs far more than a help gains."""
        return self.verdict.right * self.verdict.easier - 4 * (1 - self.verdict.right)


def choose(sentence: str, accepted: Iterable[Judged]) -> list[Edit]:
    """Gives the edits, the best first."""
    taken: list[Judged] = []
    for judged in sorted(accepted, key=lambda own: (not own.asked_for, -own.worth, own.suggestion.start)):
        new, others = judged.suggestion, [own.suggestion for own in taken]
        is_full = sum(other.kind == new.kind for other in others) == _MOST_OF_KIND.get(new.kind)
        if not is_full and not any(_clash(sentence, new, other) for other in others):
            taken.append(judged)
    taken = [own for own in taken if not _leaves_twin(sentence, own.suggestion, taken)]
    return [
        Edit(own.start, own.end, own.replacement, own.rule, confidence=verdict.right)
        for own, verdict, _ in taken
    ]


def with_last_resort(accepted: list[Judged], doubtful: Iterable[Judged]) -> list[Judged]:
    """Adds the doubtful edit that is likeliest to help, if that makes the sentence likelier to be helped.

    Beside a sure help, a doubtful edit could only spoil the sentence.
    """
    stays_hard = math.prod(1 - own.verdict.easier for own in accepted)

    def helped_with(judged: Judged) -> float:
        return judged.verdict.right * (1 - stays_hard * (1 - judged.verdict.easier))

    best = max(doubtful, key=helped_with, default=None)
    return [*accepted, best] if best and helped_with(best) > 1 - stays_hard else accepted


def _leaves_twin(sentence: str, suggestion: Suggestion, taken: list[Judged]) -> bool:
    """A noun is replaced everywhere in a sentence or nowhere, since two names would suggest two things."""
    rule = suggestion.source
    if rule is None or rule.explains or rule.kind not in _NOUNS:
        return False
    replaced = sum(rule.hard in sentence[own.start : own.end].lower() for own, *_ in taken)
    return sentence.lower().count(rule.hard) > replaced


def _clash(sentence: str, first: Suggestion, second: Suggestion) -> bool:
    gap = max(first.start, second.start) - min(first.end, second.end)
    if gap < 0 or (gap == 0 and "explain" in (first.kind, second.kind)):
        return True
    if first.kind == second.kind == "explain":
        return first.source == second.source or first.replacement == second.replacement
    # Two different words must not become the same one.
    first_old, second_old = (sentence[own.start : own.end].lower() for own in (first, second))
    return first.replacement.lower() == second.replacement.lower() and first_old != second_old
