"""Memory entries made on demand, for rules that have no stored ones.

An entry's key is the context that attending to the rule's hard word would give, and its value is one token of
the simple side. Its score also takes in how likely the model itself finds the hard and the simple word at
this step: that is what lets the context choose between rules, or refuse them all.
"""

from collections.abc import Sequence
from typing import NamedTuple

from simp_core.languages.base import Language
from simp_core.languages.tokens import tokens
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.matching import RuleMatch

UNUSABLE = -1e4
LEAST_LOG_PROBABILITY = -20.0
# A simple word that is this likely suits. More would let an entry fire wherever its "a" or "the" is due.
SUITS = -4.0
# A token that was written while its entry had at least this score counts as that entry's doing.
FIRED = -2.0


class Scoring(NamedTuple):
    """The factor of each part of an entry's score. `follow` is added for each further token of a rule."""

    bias: float = 3.0
    key: float = 4.6
    hard: float = 0.8
    simple: float = 0.36
    weight: float = 1.0
    follow: float = 4.0


# Fitted for flan-t5-small on tune sentences. Training with `memory.hide` starts from these.
SCORING = Scoring()


class MadeEntry(NamedTuple):
    """`place` is the source token where the hard side starts, and `first` marks a rule's first entry."""

    place: int
    token: int
    first: bool
    weight: float


def make_entries(
    tokenizer: Tokenizer, language: Language, sentence: str, matches: Sequence[RuleMatch]
) -> list[MadeEntry]:
    """Entries for each place of each rule, from the first token in which it changes the sentence."""
    if not matches:
        return []
    words, old, entries = tokens(sentence), tokenizer.encode(sentence), []
    for match in matches:
        if not tokenizer.can_spell(match.rule.simple):
            continue
        for index in match.places:
            start, simple = words[index].start, match.rule.simple
            if index and words[index].text[0].isupper() and words[index - 1].text[0].isalnum():
                continue  # Part of a name.
            if index and words[index - 1].key in language.indefinite_articles:
                start, simple = words[index - 1].start, f"{language.grammar.article_for(simple)} {simple}"
            if sentence[start].isupper():
                simple = simple[0].upper() + simple[1:]
            new = tokenizer.encode(sentence[:start] + simple)
            place = next(
                (i for i, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), len(new)
            )
            entries += [
                MadeEntry(place, new[i], i == place, match.rule.weight) for i in range(place, len(new))
            ]
    return entries
