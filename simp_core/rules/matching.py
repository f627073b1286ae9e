"""Finds the rules that a sentence could use, and those that a rewrite did use."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from simp_core.languages.registry import language_of
from simp_core.languages.tokens import Token, tokens
from simp_core.rules.table import Rule, RuleTable, phrase_hash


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


def match_rules(table: RuleTable, sentence: str, limit: int | None = None) -> list[RuleMatch]:
    """The rules whose hard side occurs in the sentence where their category could, heaviest first."""
    keys = [token.key for token in tokens(sentence)]
    may_follow = language_of(sentence).grammar.may_follow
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
    operations = SequenceMatcher(None, source, target, autojunk=False).get_opcodes()
    return [Change(range(a, b), range(c, d)) for kind, a, b, c, d in operations if kind != "equal"]


def find_applications(source: str, target: str, matches: Sequence[RuleMatch]) -> list[Application]:
    """The matches whose hard side gave way to their simple side, at the same place."""
    new_tokens = tokens(target)
    applications = []
    for change in find_changes([token.key for token in tokens(source)], [token.key for token in new_tokens]):
        for match in matches:
            length = match.rule.hard.count(" ") + 1
            if any(change.old.start - length < place < change.old.stop for place in match.places):
                start = _find_phrase(
                    [token.key for token in tokens(match.rule.simple)], new_tokens, change.new
                )
                if start is not None:
                    applications.append(Application(match, change, start))
    return applications


def _find_phrase(phrase: list[str], sentence: list[Token], overlapping: range) -> int | None:
    for place in range(max(0, overlapping.start - len(phrase) + 1), overlapping.stop):
        if [token.key for token in sentence[place : place + len(phrase)]] == phrase:
            return sentence[place].start
    return None
