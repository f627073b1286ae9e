"""The lexicon suggests, the model weighs each suggestion in its context, and the judge decides."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from simp_core.languages.base import Language
from simp_core.languages.suggestions import Suggester, Suggestion
from simp_core.model.judge import Caution, EditJudge
from simp_core.results import Status
from simp_core.rules.matching import match_rules
from simp_core.rules.table import RuleTable
from simp_core.search.steps import Engine
from simp_core.systems.base import Candidate, Draft, Editing, Proposer
from simp_core.systems.judged.choosing import Judged, choose, with_last_resort
from simp_core.systems.judged.rewording import rewordings
from simp_core.systems.judged.weighing import with_margins

# A longer one is a list or a table without punctuation, in which no edit can be vouched for.
_LONGEST_SENTENCE = 1500


class JudgedProposer(Proposer):
    """`engine` and `free`, the model's free search, are made only once a sentence needs them.

    The judge has no record of a user's `added_rules`, so the search decides on those. They are held to the
    level's confidence only if that was `given` outright.
    """

    language: Language

    def __init__(
        self,
        language: Language,
        suggester: Suggester,
        judge: EditJudge,
        caution: Caution,
        engine: Callable[[], Engine],
        free: Callable[[], Proposer],
        added_rules: RuleTable | None = None,
        *,
        given: bool = False,
    ) -> None:
        self.language = language
        self._suggester = suggester
        self._judge = judge
        self._caution = caution
        self._engine = engine
        self._free = cache(free)
        self._added_rules = added_rules
        self._given = given

    def propose(
        self, drafts: Sequence[Draft], count: int, attempt: int
    ) -> list[Iterable[Candidate] | Status]:
        proposals: list[Iterable[Candidate] | Status] = []
        for draft, suggestions in zip(drafts, self.suggest(drafts), strict=True):
            if len(draft.source) > _LONGEST_SENTENCE:
                proposals.append(Status.TOO_LONG)
                continue
            edits = choose(draft.source, self._accepted(draft, suggestions))
            # Each further alternative leaves out one more of the least sure edits.
            sizes = range(len(edits), max(-1, len(edits) - count), -1)
            proposals.append([Editing(edits[:size], judged=True) for size in sizes])
        return proposals

    def suggest(self, drafts: Sequence[Draft]) -> list[list[Suggestion]]:
        """Gives each sentence's suggestions, with all that the judge weighs."""
        usable = [len(draft.source) <= _LONGEST_SENTENCE for draft in drafts]
        found = [
            self._suggester.suggest(d.source) if fits else [] for d, fits in zip(drafts, usable, strict=True)
        ]
        searched = [
            place
            for place, draft in enumerate(drafts)
            if usable[place] and (self._caution.rewording or self._user_rules(draft))
        ]
        if searched:
            proposals = self._free().propose([drafts[place] for place in searched], 1, 0)
            for place, proposal in zip(searched, proposals, strict=True):
                if not isinstance(proposal, Status):
                    found[place] += self._new_rewordings(drafts[place], proposal, found[place])
        if self._judge.settings.margins and any(found):
            return with_margins(self._engine(), [draft.source for draft in drafts], found)
        return found

    def _new_rewordings(
        self, draft: Draft, candidates: Iterable[Candidate], known: list[Suggestion]
    ) -> list[Suggestion]:
        own_rules, listed = self._user_rules(draft), {suggestion[:3] for suggestion in known}
        return [
            suggestion
            for suggestion in rewordings(draft, candidates)
            if suggestion.rule in own_rules or (self._caution.rewording and suggestion[:3] not in listed)
        ]

    def _user_rules(self, draft: Draft) -> set[str]:
        matches = match_rules(self._added_rules, draft.spaced) if self._added_rules else []
        return {str(match.rule) for match in matches}

    def _accepted(self, draft: Draft, suggestions: list[Suggestion]) -> list[Judged]:
        caution, accepted, doubtful = self._caution, [], []
        own_rules = self._user_rules(draft) if suggestions and not self._given else set()
        for suggestion in suggestions:
            verdict = self._judge.judge(suggestion)
            if suggestion.kind == "reword" and suggestion.rule in own_rules:
                accepted.append(Judged(suggestion, verdict, asked_for=True))
            elif verdict.easier < caution.min_easier:
                continue
            elif verdict.right >= caution.min_confidence:
                accepted.append(Judged(suggestion, verdict))
            elif caution.last_resort and not self._given and verdict.right >= caution.last_resort:
                doubtful.append(Judged(suggestion, verdict))
        return with_last_resort(accepted, doubtful)
