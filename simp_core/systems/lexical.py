"""Lexical substitution in four steps: find hard words, propose others, choose by context, rank."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from simp_core.languages.base import Language, Word
from simp_core.languages.tokens import tokens
from simp_core.lexicon.lists import UserLists
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.baselines import Baseline, read_baseline
from simp_core.model.ngrams import BEGINNING, END, LanguageModel
from simp_core.options import Options
from simp_core.results import Edit, Status
from simp_core.rules.edits import rewritten
from simp_core.rules.table import Rule, RuleTable
from simp_core.systems.base import Candidate, Draft, Editing, Proposer, System

# In nats: a proposal suits its context if the language model finds it at most this much less likely than
# the best one, the hard word included.
_SUITS = 2.0


class _Proposal(NamedTuple):
    rule: Rule
    fit: float


def inflected_rules(rules: RuleTable, texts: Iterable[str], language: Language) -> RuleTable:
    """A rule for each spelling that these texts have of a simple side, so that the context can inflect it."""
    spellings: defaultdict[str, set[str]] = defaultdict(set)
    for word in (word for text in texts for word in language.analyse(text)):
        spellings[word.forms[-1]].add(word.forms[0])
    return RuleTable.of(
        rule._replace(simple=spelling)
        for rule in rules
        if " " not in rule.hard
        for spelling in sorted({rule.simple, *spellings.get(rule.simple, ())})
    )


class Substituter(Proposer):
    language: Language

    def __init__(self, rules: RuleTable, easy: Vocabulary, model: LanguageModel, language: Language) -> None:
        self._easy, self._model, self.language = easy, model, language
        self._rules: defaultdict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            self._rules[rule.hard].append(rule)

    def propose(
        self, drafts: Sequence[Draft], count: int, attempt: int
    ) -> list[Iterable[Candidate] | Status]:
        return [[Editing(self._edits(draft))] for draft in drafts]

    def _edits(self, draft: Draft) -> Sequence[Edit]:
        spaced, edits = draft.spaced, []
        for word in self._hard_words(spaced):
            if suitable := self._suitable(spaced, word, self._proposals(word)):
                rule = max(suitable, key=self._rank).rule
                simple = (
                    rule.simple[0].upper() + rule.simple[1:] if spaced[word.start].isupper() else rule.simple
                )
                edits.append(Edit(word.start, word.end, simple, str(rule)))
        return rewritten(draft.source, spaced, edits, self.language).edits

    def _hard_words(self, spaced: str) -> list[Word]:
        return [word for word in self.language.analyse(spaced) if not self._easy.allows(word)]

    def _proposals(self, word: Word) -> list[Rule]:
        return self._rules.get(word.forms[0]) or self._rules.get(word.forms[-1], [])

    def _suitable(self, spaced: str, word: Word, rules: list[Rule]) -> list[_Proposal]:
        if not rules:
            return []
        history = (*BEGINNING, *_keys(spaced[: word.start]))[-2:]
        following = (*_keys(spaced[word.end :]), END)[:2]

        def fit(text: str) -> float:
            return self._model.extend(history, (*_keys(text), *following))[0]

        proposals = [_Proposal(rule, fit(rule.simple)) for rule in rules]
        best = max(fit(word.forms[0]), *(proposal.fit for proposal in proposals))
        return [proposal for proposal in proposals if proposal.fit >= best - _SUITS]

    def _rank(self, proposal: _Proposal) -> tuple[bool, float, float]:
        """Easy words first, then the likelier paraphrase, then its form that fits best."""
        return not self._hard_words(proposal.rule.simple), proposal.rule.weight, proposal.fit


@dataclass(frozen=True)
class Lexical:
    stored: Baseline
    rules = None

    def proposer(self, lists: UserLists) -> Proposer:
        stored = self.stored
        assert stored.rules is not None
        assert stored.vocabulary is not None
        return Substituter(stored.rules, stored.vocabulary, LanguageModel(stored.trigrams), stored.language)


def read(folder: str, options: Options) -> System:
    return Lexical(read_baseline(folder))


def _keys(text: str) -> list[str]:
    return [token.key for token in tokens(text)]
