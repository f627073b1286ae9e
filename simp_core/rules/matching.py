"""Finds the rules that a sentence could use, and those that a rewrite did use."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from simp_core.rules.table import Rule, RuleTable, phrase_hash
from simp_core.text.inflection import may_follow
from simp_core.text.words import Token, tokens


class Candidate(NamedTuple):
    """A rule whose hard side is in a sentence. `places` are the indices of the tokens where it starts."""

    id: int
    rule: Rule
    places: tuple[int, ...]


class Change(NamedTuple):
    """The source's tokens in `old` became the target's tokens in `new`."""

    old: range
    new: range


class Application(NamedTuple):
    """A candidate that `change` applied; `start` is the character where the target has its simple side."""

    candidate: Candidate
    change: Change
    start: int


def find_candidates(table: RuleTable, sentence: str, limit: int | None = None) -> list[Candidate]:
    """The rules whose hard side occurs in the sentence where their category could, heaviest first."""
    keys = [token.key for token in tokens(sentence)]
    places: dict[str, list[int]] = {}
    for length in range(1, table.longest_phrase + 1):
        for start in range(len(keys) - length + 1):
            places.setdefault(" ".join(keys[start : start + length]), []).append(start)
    hashes = np.array([phrase_hash(phrase) for phrase in places], dtype=np.uint32)
    firsts, lasts = table.hashes.searchsorted(hashes, "left"), table.hashes.searchsorted(hashes, "right")
    ids = np.concatenate(
        [table.ids[:0], *(table.ids[firsts[i] : lasts[i]] for i in np.flatnonzero(firsts < lasts))]
    )
    # A common word may have thousands of rules, so only those that are taken are read from the table.
    found: dict[tuple[str, str], Candidate] = {}
    for rule_id in map(int, ids[np.lexsort((ids, -table.weights[ids]))]):
        if len(found) == limit:
            break
        rule = table[rule_id]
        fitting = [p for p in places.get(rule.hard, ()) if not p or may_follow(rule.category, keys[p - 1])]
        if fitting:
            found.setdefault(rule[:2], Candidate(rule_id, rule, tuple(fitting)))
    return list(found.values())


def find_changes(source: Sequence[str], target: Sequence[str]) -> list[Change]:
    operations = SequenceMatcher(None, source, target, autojunk=False).get_opcodes()
    return [Change(range(a, b), range(c, d)) for kind, a, b, c, d in operations if kind != "equal"]


def find_applications(source: str, target: str, candidates: Sequence[Candidate]) -> list[Application]:
    """The candidates whose hard side gave way to their simple side, at the same place."""
    new_tokens = tokens(target)
    applications = []
    for change in find_changes([token.key for token in tokens(source)], [token.key for token in new_tokens]):
        for candidate in candidates:
            length = candidate.rule.hard.count(" ") + 1
            if any(change.old.start - length < place < change.old.stop for place in candidate.places):
                start = _find_phrase(
                    [token.key for token in tokens(candidate.rule.simple)], new_tokens, change.new
                )
                if start is not None:
                    applications.append(Application(candidate, change, start))
    return applications


def _find_phrase(phrase: list[str], sentence: list[Token], overlapping: range) -> int | None:
    for place in range(max(0, overlapping.start - len(phrase) + 1), overlapping.stop):
        if [token.key for token in sentence[place : place + len(phrase)]] == phrase:
            return sentence[place].start
    return None
