"""Turns a sentence into what a model reads: tokens, controls and the rules that match. It needs no torch."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simp_core.documents.sentences import Span
from simp_core.languages import tokens as words
from simp_core.languages.registry import get_language
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.controls import Controls
from simp_core.model.description import Description
from simp_core.model.memory.entries import MadeEntry, make_entries
from simp_core.model.names import NameFinder
from simp_core.model.stand_ins import StandIns
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.matching import RuleMatch, match_rules
from simp_core.rules.table import RuleTable


class Source(NamedTuple):
    """One sentence as the model reads it. Its rule `matches` give it stored `slots` and `made` entries."""

    tokens: list[int]
    controls: Controls
    matches: list[RuleMatch]
    slots: list[int]
    made: list[MadeEntry]
    own_tokens: set[int]
    """What it adds to the model's shortlist."""
    caution: float = 0
    """As in a level's settings."""


class Reader:
    """Rule i owns the memory's slots from `first_slots[i]` up to `first_slots[i + 1]`.

    A model that lists the words it has `seen` copies every other.
    """

    seen: Vocabulary | None = None
    shortlist: Any
    """The tokens that every output may use, as an array or a tensor, or None for all."""

    def __init__(
        self,
        description: Description,
        tokenizer: Tokenizer,
        rules: RuleTable,
        first_slots: NDArray[np.int64],
        start_token: int,
        end_token: int,
    ) -> None:
        self.description, self.tokenizer, self.rules = description, tokenizer, rules
        self.language = get_language(description.language)
        self.start_token, self.end_token = start_token, end_token
        self._first_slots = first_slots
        self._names = NameFinder(description.names) if description.names else None

    @cached_property
    def function_tokens(self) -> list[int]:
        """Those on the shortlist that are punctuation or a whole function word."""
        listed = range(len(self.tokenizer)) if self.shortlist is None else self.shortlist.tolist()
        return [
            token
            for token, piece in zip(listed, map(self.tokenizer.piece, listed), strict=True)
            if not words.has_letters(piece)
            or (piece[0] == " " and self.language.is_function_word(piece[1:].lower()))
        ]

    def stand_ins(self, sentence: str, terms: Collection[str] = ()) -> StandIns:
        return StandIns(self.tokenizer, sentence, self._names.find(sentence) if self._names else None, terms)

    def unseen(self, sentence: str) -> list[Span]:
        if self.seen is None:
            return []
        found = self.language.analyse(sentence)
        return [
            (word.start, word.end)
            for word in found
            if word.forms[0].isalnum() and not self.seen.allows(word._replace(exempt=False))
        ]

    def source(
        self,
        sentence: str,
        controls: Controls,
        new_rules: RuleTable | None = None,
        withheld: Callable[[], bool] = lambda: False,
        *,
        making: bool = True,
    ) -> Source:
        """`new_rules` get made entries. A model that was trained for it makes them for its own rules too,
        beside the stored ones that are not `withheld`, unless `making` is off."""
        limit = self.description.candidates
        tokens = [*self.tokenizer.encode(sentence), self.end_token]
        matches = match_rules(self.rules, sentence, limit)
        slots = [slot for match in matches if not withheld() for slot in self.slots(match.id)]
        new = match_rules(new_rules, sentence, limit) if new_rules else []
        made = make_entries(
            self.tokenizer,
            self.language,
            sentence,
            new + matches * (making and self.description.makes_entries),
        )
        own = {*tokens, *(entry.token for entry in made)}
        if self.shortlist is not None:
            # A word that moves may gain or lose its capital, or the bracket before it.
            spaced = " ".join(words.token_texts(sentence))
            plain = " ".join([spaced, *(match.rule.simple for match in matches)])
            own.update(self.tokenizer.encode(f"{plain} {plain.lower()} {plain.title()}"))
        return Source(tokens, controls, matches, slots, made, own)

    def slots(self, rule_id: int) -> range:
        return range(*self._first_slots[rule_id : rule_id + 2].tolist())
