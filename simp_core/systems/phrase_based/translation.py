"""A phrase-based decoder. It goes from left to right, so words move only inside a phrase."""

import math
import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa

from simp_core.languages.base import Language
from simp_core.languages.tokens import Token, tokens
from simp_core.model.ngrams import BEGINNING, END, Gram, LanguageModel
from simp_core.results import Edit, Status
from simp_core.rules.edits import find_edits, rewritten
from simp_core.systems.base import Candidate, Draft, Editing, Proposer
from simp_core.systems.phrase_based.phrases import LONGEST_PHRASE

_BEAM_SIZE = 12


class Features(NamedTuple):
    """Sums over a translation's phrases, or their weights. A `rare` phrase is a change that was seen once."""

    forward: float = 0
    backward: float = 0
    words: float = 0
    phrases: float = 0
    changes: float = 0
    rare: float = 0
    language_model: float = 0


FIRST_WEIGHTS = Features(forward=1, backward=0.3, words=0.5, language_model=0.5)


class _Option(NamedTuple):
    """Without `text`, the source is copied."""

    words: Gram
    text: str | None
    features: Features


class Translation(NamedTuple):
    """`steps` are the end of each phrase in the source, and what it became."""

    score: float
    history: Gram
    words: Gram
    fluency: float
    steps: tuple[tuple[int, _Option], ...]

    def features(self) -> Features:
        sums = map(sum, zip(*(option.features for _, option in self.steps), strict=True))
        return Features(*sums)._replace(language_model=self.fluency)


class Translator(Proposer):
    def __init__(
        self, phrases: pa.Table, model: LanguageModel, weights: Features, language: Language
    ) -> None:
        self.weights, self._model, self.language = weights, model, language
        self._options: defaultdict[str, list[_Option]] = defaultdict(list)
        for hard, simple, count, forward, backward in zip(*phrases.to_pydict().values(), strict=True):
            words, changed = tuple(token.key for token in tokens(simple)), hard != simple
            features = Features(
                math.log(forward), math.log(backward), len(words), 1, changed, changed and count == 1
            )
            self._options[hard].append(_Option(words, simple if changed else None, features))

    def propose(
        self, drafts: Sequence[Draft], count: int, attempt: int
    ) -> list[Iterable[Candidate] | Status]:
        return [[Editing(self._edits(draft))] for draft in drafts]

    def _edits(self, draft: Draft) -> Sequence[Edit]:
        spaced = draft.spaced
        text = _spell(spaced, tokens(spaced), self.translate(spaced)[0])
        return rewritten(draft.source, spaced, find_edits(spaced, text), draft.language).edits

    def translate(self, spaced: str) -> list[Translation]:
        """The best distinct translations, best first. A stack holds those that cover the same words."""
        keys = [token.key for token in tokens(spaced)]
        stacks: list[dict[Gram, Translation]] = [{} for _ in range(len(keys) + 1)]
        stacks[0][()] = Translation(0, BEGINNING, (), 0, ())
        for start, stack in enumerate(stacks[:-1]):
            best = _best(stack)
            for stop, option in self._choices(keys, start):
                added = (*option.words, END) if stop == len(keys) else option.words
                own = sum(map(operator.mul, self.weights, option.features))
                for old in best:
                    fluency, history = self._model.extend(old.history, added)
                    score, words = (
                        old.score + own + self.weights.language_model * fluency,
                        old.words + option.words,
                    )
                    if words not in stacks[stop] or stacks[stop][words].score < score:
                        steps = (*old.steps, (stop, option))
                        stacks[stop][words] = Translation(score, history, words, old.fluency + fluency, steps)
        return _best(stacks[-1])

    def _choices(self, keys: list[str], start: int) -> Iterator[tuple[int, _Option]]:
        if keys[start] not in self._options:
            yield start + 1, _Option((keys[start],), None, Features(words=1, phrases=1))
        for stop in range(start + 1, min(start + LONGEST_PHRASE, len(keys)) + 1):
            yield from ((stop, option) for option in self._options.get(" ".join(keys[start:stop]), ()))


def _best(stack: dict[Gram, Translation]) -> list[Translation]:
    return sorted(stack.values(), key=lambda translation: -translation.score)[:_BEAM_SIZE]


def _spell(source: str, words: list[Token], translation: Translation) -> str:
    pieces, start = [], 0
    for stop, option in translation.steps:
        old = source[words[start].start : words[stop - 1].end]
        new = option.text or old
        gap = source[words[start - 1].end : words[start].start] if start else ""
        if start and new[0].isalnum() != old[0].isalnum() and new.isascii():
            gap = " " * new[0].isalnum()
        pieces += [gap, new[0].upper() + new[1:] if old[0].isupper() and not start else new]
        start = stop
    return "".join(pieces)
