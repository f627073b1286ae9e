"""Takes sentences through the steps between segmenting and joining."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from simp_core.languages.registry import language_of
from simp_core.lexicon.lists import NO_LISTS, UserLists
from simp_core.pipeline.checking import Checker
from simp_core.results import Edit, Result, Status, passed_through
from simp_core.rules.edits import apply_edits
from simp_core.systems.base import Candidate, Draft, Editing, Proposer, Refused

# Raise this with any change that alters outputs, so that corpus runs do not reuse older ones.
DECODING_VERSION = 7
# Fewer words than this say too little of their language.
_FEWEST_FOREIGN_WORDS = 3


class Pipeline:
    """Gives a system's candidates the glossary, the terms to keep, the guard and the vocabulary."""

    def __init__(self, proposer: Proposer, lists: UserLists = NO_LISTS, *, guard: bool = False) -> None:
        self._proposer = proposer
        self._lists = lists
        self._guard = guard
        self._considered: dict[str, list[str]] = {}

    def rewrite(self, sentences: Sequence[str]) -> list[Result]:
        return [results[0] for results in self.rank(sentences, 1)]

    def considered(self, sentence: str) -> Sequence[str]:
        """Gives the candidates that the glossary was applied to for a sentence of the last call."""
        return self._considered.get(sentence, ())

    def take_usage(self) -> dict[str, int]:
        """Gives what the system has spent since it was last asked, such as an endpoint's tokens."""
        take_usage = getattr(self._proposer, "take_usage", None)
        return dict(take_usage()) if take_usage else {}

    def estimate_usage(self, sentences: Sequence[str]) -> dict[str, int]:
        """Gives what the system would spend on sentences that are not approved, and asks it nothing."""
        drafts = map(self._draft, sentences)
        return self._proposer.estimate_usage([draft for draft in drafts if not self._is_foreign(draft)])

    @property
    def sentences_at_once(self) -> int | None:
        return self._proposer.sentences_at_once

    @property
    def last_failure(self) -> str | None:
        return self._proposer.last_failure

    def rank(self, sentences: Sequence[str], count: int) -> list[list[Result]]:
        """Gives each sentence from one to `count` different results, the best first."""
        results: dict[int, list[Result]] = {}
        waiting: dict[int, Checker] = {}
        self._considered = {}
        approved = self._lists.approved
        for place, sentence in enumerate(sentences):
            if approved and (answer := approved.look_up(sentence)):
                results[place] = [answer]
                continue
            draft = self._draft(sentence)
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

    def _draft(self, sentence: str) -> Draft:
        return Draft(sentence, self._proposer.language or language_of(sentence), self._lists)

    def _is_foreign(self, draft: Draft) -> bool:
        takes_any = self._proposer.language is None and not self._proposer.leaves_foreign
        if takes_any or len(draft.spaced.split()) < _FEWEST_FOREIGN_WORDS:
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
            elif isinstance(proposal, Refused):
                results[place] = [replace(checker.passed_through(Status.UNSAFE), checks=(proposal.check,))]
            elif chosen := checker.choose(self._noting(checker.draft, proposal), count):
                results[place] = chosen
        return results

    def _noting(self, draft: Draft, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        """Passes the candidates on, and notes the text of each one that is looked at under a glossary."""
        for candidate in candidates:
            if self._lists.glossary and (text := _text_of(candidate, draft)):
                self._considered.setdefault(draft.source, []).append(text)
            yield candidate

    def _flag(self, sentence: str, results: list[Result]) -> list[Result]:
        limit = self._lists.limit
        return [limit.flag(sentence, result) for result in results] if limit else results


def _text_of(candidate: Candidate, draft: Draft) -> str | None:
    if not isinstance(candidate, Editing):
        return candidate.text
    return apply_edits(draft.source, sorted(candidate.edits, key=Edit.place)) if candidate.edits else None
