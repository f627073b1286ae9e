"""Decides which of a sentence's candidates are taken, and remembers the checks that refused the others."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from simp_core.checks.guard import Guard
from simp_core.lexicon.lists import UserLists
from simp_core.pipeline.explanations import explained_term
from simp_core.results import Edit, Result, Status
from simp_core.rules.edits import apply_edits, edited, find_edits, rewritten
from simp_core.rules.matching import RuleMatch
from simp_core.systems.base import Candidate, Draft, Editing, Rewording

_LIST_CHECKS = {"glossary", "keep", "vocabulary"}


class Checker:
    """Besides the guard's checks it has four that always hold: `unfinished`, `glossary`, `keep` and
    `vocabulary`."""

    def __init__(self, draft: Draft, lists: UserLists, *, guard: bool) -> None:
        self.draft = draft
        self._lists = lists
        self._guarded = guard
        self._fired: dict[str, None] = {}

    def choose(self, candidates: Iterable[Candidate], count: int) -> list[Result]:
        """Gives up to `count` different results, or none if every candidate was refused."""
        chosen: dict[str | None, Result] = {}
        for candidate in candidates:
            if isinstance(candidate, Editing):
                result = self._check_edits(candidate.edits)
                if result and candidate.judged:
                    confidence = math.prod(edit.confidence or 1.0 for edit in result.edits)
                    result = replace(result, confidence=float(confidence))
            else:
                text = self._check_rewording(candidate)
                # A copy is no way round a refusal, and nor is what the system likes less than a copy.
                if text == self.draft.text and self._fired and not chosen:
                    break
                result = None if text is None else self._reworded(text, candidate.matches)
            if result:
                chosen[result.text] = replace(result, checks=tuple(self._fired)) if self._fired else result
            if len(chosen) == count:
                break
        return list(chosen.values())

    def passed_through(self, reason: Status) -> Result:
        """Gives the sentence with the glossary's replacements alone."""
        text = self._glossed.text or ""
        edit = Edit(0, len(self.draft.source), text, reason=reason)
        return Result(text, reason, (edit,), checks=tuple(self._fired))

    def _check_rewording(self, candidate: Rewording) -> str | None:
        """Gives the candidate's text, with small faults mended, or None if it is refused."""
        draft, lists, text = self.draft, self._lists, candidate.text
        if text is None:
            self._fired["unfinished"] = None
            return None
        if text == draft.text:
            return text
        if self._guarded:
            text = self._guard.mended(text)
            if self._refuse(self._guard.faults(text)):
                return None
        if lists.glossary and not (text := lists.glossary.uphold(text, draft.required, lists.keep)):
            self._fired["glossary"] = None
            return None
        return None if self._refuse(self._list_faults(text)) else text

    def _check_edits(self, edits: Sequence[Edit]) -> Result | None:
        """Takes all the edits if they pass together, and otherwise each that passes with those before it."""
        if not edits:
            return self._glossed
        source, taken = self.draft.source, list(self._glossed.edits)
        closed = [*self.draft.masks(source), *((edit.start, edit.end) for edit in taken)]
        edits = [edit for edit in edits if not any(_touches(edit, *span) for span in closed)]
        edits = [edit for edit in edits if not self._leaves_vocabulary(edit)]
        if not edits or self._passes([*taken, *edits]):
            return edited(source, [*taken, *edits])
        for edit in edits if len(edits) > 1 else ():
            if self._passes([*taken, edit]):
                taken.append(edit)
        # An edit that only goes against a user's list does not make the sentence unsafe.
        is_unsafe = len(taken) == len(self._glossed.edits) and not self._fired.keys() <= _LIST_CHECKS
        return None if is_unsafe else edited(source, taken)

    def _leaves_vocabulary(self, edit: Edit) -> bool:
        """Tells whether a replacement has more words outside the vocabulary than what it replaces."""
        limit, old = self._lists.limit, self.draft.source[edit.start : edit.end]
        return bool(limit and old and len(limit.hard_words(edit.replacement)) > len(limit.hard_words(old)))

    def _passes(self, edits: Sequence[Edit]) -> bool:
        draft, lists = self.draft, self._lists
        text = self._spaced(edits)
        # An explanation leaves the sentence as it is, and may well hold a "not" or a number of its own.
        changes = [edit for edit in edits if not explained_term(edit)]
        if self._guarded and changes and self._refuse(self._guard.faults(self._spaced(changes))):
            return False
        if lists.glossary and lists.glossary.uphold(text, draft.required, lists.keep) != text:
            self._fired["glossary"] = None
            return False
        return not self._refuse(self._list_faults(text))

    def _spaced(self, edits: Sequence[Edit]) -> str:
        return self.draft.language.spaced(apply_edits(self.draft.source, sorted(edits, key=Edit.place)))

    def _list_faults(self, text: str) -> Iterable[str]:
        keep, limit = self._lists.keep, self._lists.limit
        if keep and not keep.found_in(self.draft.text) <= keep.found_in(text):
            yield "keep"
        if limit and not limit.accepts(self.draft.text, text):
            yield "vocabulary"

    def _refuse(self, faults: Iterable[str]) -> bool:
        """Notes the first of the faults, and tells whether there was one."""
        for name in faults:
            self._fired[name] = None
            return True
        return False

    def _reworded(self, text: str, matches: Sequence[RuleMatch] = ()) -> Result:
        draft, glossary = self.draft, self._lists.glossary
        if text == draft.spaced:
            return Result(draft.source, Status.UNCHANGED)
        if glossary:
            matches = [*glossary.matched_rules(draft.spaced), *matches]
        return rewritten(draft.source, draft.spaced, find_edits(draft.spaced, text, matches), draft.language)

    @cached_property
    def _glossed(self) -> Result:
        if not self._lists.glossary:
            return Result(self.draft.source, Status.UNCHANGED)
        return self._reworded(self.draft.text)

    @cached_property
    def _guard(self) -> Guard:
        return Guard(self.draft.analysis)


def _touches(edit: Edit, start: int, end: int) -> bool:
    """An insertion right after a span counts, since it explains what stands there."""
    return start < edit.end and (edit.start < end or edit.start == edit.end == end)
