"""Finds the rules that a sentence could use, and those that a rewrite did use."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from simp_core.languages.registry import language_of
from simp_core.rules.alignment import common_runs
from simp_core.rules.table import Rule, RuleTable, phrase_hash
from simp_core.rules.tokenised import Tokenised


class RuleMatch(NamedTuple):
    """A rule whose hard side is in a sentence. `places` are the indices of the tokens where it starts."""

    id: int
    rule: Rule
    places: tuple[int, ...]


class Change(NamedTuple):
    """The source's tokens in `old` became the target's tokens in `new`."""

    old: range
    new: range


class Application(NamedTuple):
    """A match that `change` applied; `start` is the character where the target has its simple side."""

    match: RuleMatch
    change: Change
    start: int


def match_rules(
    table: RuleTable,
    sentence: str,
    limit: int | None = None,
    possible_starts: Callable[[list[str]], Sequence[int]] | None = None,
) -> list[RuleMatch]:
    """The rules whose hard side occurs in the sentence where their category could, heaviest first.

    `possible_starts` gives, for the sentence's keys, the only places at which a rule can start.
    """
    keys = Tokenised(sentence).keys
    may_follow = language_of(sentence).grammar.may_follow
    places: dict[str, list[int]] = {}
    starts = possible_starts(keys) if possible_starts else range(len(keys))
    for length in range(1, table.longest_phrase + 1):
        for start in starts[: bisect_right(starts, len(keys) - length)]:
            places.setdefault(" ".join(keys[start : start + length]), []).append(start)
    hashes = np.array([phrase_hash(phrase) for phrase in places], dtype=np.uint32)
    firsts, lasts = table.hashes.searchsorted(hashes, "left"), table.hashes.searchsorted(hashes, "right")
    ids = np.concatenate(
        [table.ids[:0], *(table.ids[firsts[i] : lasts[i]] for i in np.flatnonzero(firsts < lasts))]
    )
    # A common word may have thousands of rules, so only those that are taken are read from the table.
    found: dict[tuple[str, str], RuleMatch] = {}
    for rule_id in map(int, ids[np.lexsort((ids, -table.weights[ids]))]):
        if len(found) == limit:
            break
        rule = table[rule_id]
        fitting = [p for p in places.get(rule.hard, ()) if not p or may_follow(rule.category, keys[p - 1])]
        if fitting:
            found.setdefault(rule[:2], RuleMatch(rule_id, rule, tuple(fitting)))
    return list(found.values())


def find_changes(source: Sequence[str], target: Sequence[str]) -> list[Change]:
    """Gives the stretches that differ, in order. Its time grows about in step with the tokens."""
    changes = []
    old = new = 0
    for old_start, new_start, length in [*common_runs(source, target), (len(source), len(target), 0)]:
        if old < old_start or new < new_start:
            changes.append(Change(range(old, old_start), range(new, new_start)))
        old, new = old_start + length, new_start + length
    return changes


def find_applications(source: str, target: str, matches: Sequence[RuleMatch]) -> list[Application]:
    """The matches whose hard side gave way to their simple side, at the same place."""
    return applications_in(Tokenised(source), Tokenised(target), matches)


def applications_in(source: Tokenised, target: Tokenised, matches: Sequence[RuleMatch]) -> list[Application]:
    """Like `find_applications`, for texts whose tokens are known."""
    if not matches:
        return []
    starting: dict[int, list[int]] = {}
    for index, match in enumerate(matches):
        for place in match.places:
            starting.setdefault(place, []).append(index)
    lengths = [match.rule.hard.count(" ") + 1 for match in matches]
    longest = max(lengths)
    simple_keys = cache(lambda phrase: Tokenised(phrase).keys)
    applications = []
    for change in find_changes(source.keys, target.keys):
        first = change.old.start
        near = range(first - longest + 1, change.old.stop)
        touched = {
            index for place in near for index in starting.get(place, ()) if first - lengths[index] < place
        }
        for match in (matches[index] for index in sorted(touched)):
            start = _find_phrase(simple_keys(match.rule.simple), target, change.new)
            if start is not None:
                applications.append(Application(match, change, start))
    return applications


def _find_phrase(phrase: list[str], sentence: Tokenised, overlapping: range) -> int | None:
    for place in range(max(0, overlapping.start - len(phrase) + 1), overlapping.stop):
        if sentence.keys[place : place + len(phrase)] == phrase:
            return sentence.starts[place]
    return None
