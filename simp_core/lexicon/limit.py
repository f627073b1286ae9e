"""A vocabulary as a limit on whole outputs: which ones it accepts, and which words it flags."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from simp_core.languages.base import Word
from simp_core.languages.registry import get_language
from simp_core.lexicon.terms import NO_TERMS, Terms
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.options import VocabularyMode
from simp_core.results import Edit, Result, Status

# These say more about a sentence than its hard words do.
_NOT_FLAGGED = (Status.TOO_LONG, Status.UNSAFE, Status.OTHER_LANGUAGE, Status.APPROVED)


@dataclass(frozen=True)
class WordLimit:
    vocabulary: Vocabulary
    mode: VocabularyMode
    language: str
    keep: Terms = NO_TERMS

    def hard_words(self, text: str) -> list[Word]:
        kept = self.keep.spans(text)
        return [
            word
            for word in get_language(self.language).analyse(text)
            if not self.vocabulary.allows(word)
            and not any(start < word.end and word.start < end for start, end in kept)
        ]

    def accepts(self, source: str, output: str) -> bool:
        """A strict output adds no hard word, and does not lose a number to get rid of one."""
        if self.mode == "prefer":
            return True
        language = get_language(self.language)
        known = {form for word in language.analyse(source) for form in word.forms}
        if any(known.isdisjoint(word.forms) for word in self.hard_words(output)):
            return False
        invented = language.numbers(output) - language.numbers(source, ambiguous=True)
        lost = language.numbers(source) - language.numbers(output, ambiguous=True)
        return not (invented or lost or language.new_names(source, output))

    def flag(self, source: str, result: Result) -> Result:
        """Names the hard words that are left, in the status and the edits."""
        if result.status in _NOT_FLAGGED or not (words := self.hard_words(result.text or "")):
            return result
        return replace(result, status=Status.HARD_WORDS, edits=_with_flags(source, result.edits, words))


class _Step(NamedTuple):
    """Takes some characters of the source and writes at most one, perhaps as part of an `edit`."""

    taken: int
    written: str
    edit: Edit | None


def _with_flags(source: str, edits: Sequence[Edit], words: Sequence[Word]) -> tuple[Edit, ...]:
    """The same change, cut so that each of these words of the output is the replacement of one edit."""
    steps, position = [], 0
    for edit in edits:
        steps += [_Step(1, character, None) for character in source[position : edit.start]]
        steps += [_Step(edit.end - edit.start, "", edit), *(_Step(0, c, edit) for c in edit.replacement)]
        position = edit.end
    steps += [_Step(1, character, None) for character in source[position:]]

    by_place = {place: word for word in words for place in range(word.start, word.end)}
    owners: list[Word | Edit | None] = []
    written = 0
    for step in steps:
        word = by_place.get(written)
        # What a hard word replaces belongs to it, but not what is only deleted before it.
        inside = word and (step.written or word.start < written or (step.edit and step.edit.replacement))
        owners.append(word if inside else step.edit)
        written += len(step.written)

    flagged, position = [], 0
    for owner, group in groupby(zip(owners, steps, strict=True), key=lambda pair: pair[0]):
        own = [step for _, step in group]
        start, position = position, position + sum(step.taken for step in own)
        text = "".join(step.written for step in own)
        if isinstance(owner, Edit):
            flagged.append(replace(owner, start=start, end=position, replacement=text))
        elif owner:
            flagged.append(Edit(start, position, text, reason=Status.HARD_WORDS))
    return tuple(flagged)
