"""Takes sentences through the steps between segmenting and joining."""

from collections.abc import Sequence

from simp_core.languages.registry import language_of
from simp_core.lexicon.lists import NO_LISTS, UserLists
from simp_core.pipeline.checking import Checker
from simp_core.results import Result, Status, passed_through
from simp_core.systems.base import Draft, Proposer

# Raise this with any change that alters outputs, so that corpus runs do not reuse older ones.
DECODING_VERSION = 6
# Fewer words than this say too little of their language.
_FEWEST_FOREIGN_WORDS = 3


class Pipeline:
    """Gives a system's candidates the glossary, the terms to keep, the guard and the vocabulary."""

    def __init__(self, proposer: Proposer, lists: UserLists = NO_LISTS, *, guard: bool = False) -> None:
        self._proposer = proposer
        self._lists = lists
        self._guard = guard

    def rewrite(self, sentences: Sequence[str]) -> list[Result]:
        return [results[0] for results in self.rank(sentences, 1)]

    def rank(self, sentences: Sequence[str], count: int) -> list[list[Result]]:
        """Gives each sentence from one to `count` different results, the best first."""
        results: dict[int, list[Result]] = {}
        waiting: dict[int, Checker] = {}
        for place, sentence in enumerate(sentences):
            draft = Draft(sentence, self._proposer.language or language_of(sentence), self._lists)
            if self._is_foreign(draft):
                results[place] = [passed_through(sentence, Status.OTHER_LANGUAGE)]
            else:
                waiting[place] = Checker(draft, self._lists, guard=self._guard)
        for attempt in range(self._proposer.attempts):
            results |= self._propose_and_check(waiting, count, attempt)
            waiting = {place: checker for place, checker in waiting.items() if place not in results}
        for place, checker in waiting.items():
            results[place] = [checker.passed_through(Status.UNSAFE)]
        return [self._flag(sentence, results[place]) for place, sentence in enumerate(sentences)]

    def _is_foreign(self, draft: Draft) -> bool:
        if self._proposer.language is None or len(draft.spaced.split()) < _FEWEST_FOREIGN_WORDS:
            return False
        return draft.language.is_foreign(draft.source)

    def _propose_and_check(
        self, waiting: dict[int, Checker], count: int, attempt: int
    ) -> dict[int, list[Result]]:
        """Gives the results of the sentences that got any."""
        if not waiting:
            return {}
        proposals = self._proposer.propose([checker.draft for checker in waiting.values()], count, attempt)
        results = {}
        for (place, checker), proposal in zip(waiting.items(), proposals, strict=True):
            if isinstance(proposal, Status):
                results[place] = [checker.passed_through(proposal)]
            elif chosen := checker.choose(proposal, count):
                results[place] = chosen
        return results

    def _flag(self, sentence: str, results: list[Result]) -> list[Result]:
        limit = self._lists.limit
        return [limit.flag(sentence, result) for result in results] if limit else results
