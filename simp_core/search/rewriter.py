"""The neural rewriter: sentences to length-sorted batches, through the search, and back to text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from simp_core.model.controls import request
from simp_core.model.description import LevelSettings
from simp_core.model.network import Model, Source
from simp_core.model.stand_ins import StandIns
from simp_core.results import Result, Status, passed_through
from simp_core.rules.edits import find_edits, rewritten
from simp_core.rules.matching import Candidate, find_candidates
from simp_core.rules.table import RuleTable
from simp_core.rules.terms import NO_TERMS, Terms, whole_words
from simp_core.search.beam import Hypothesis, beam_search
from simp_core.search.limit import WordLimit
from simp_core.search.spelling import Spelling
from simp_core.text.words import has_letters

# Raise this with any change that alters outputs, so that corpus runs do not reuse older ones.
DECODING_VERSION = 1
# A heading or label has nothing to simplify, and the model would make a sentence of it.
_FEWEST_WORDS = 3
# Source tokens times beams in one batch.
_BATCH_TOKENS = {"cpu": 2048, "cuda": 65536}


class Wishes(NamedTuple):
    """What a user adds to a model."""

    rules: RuleTable | None = None
    keep: Terms = NO_TERMS
    limit: WordLimit | None = None


_NO_WISHES = Wishes()


class _Task(NamedTuple):
    place: int
    sentence: str
    spaced: str
    source: Source
    stand_ins: StandIns


class NeuralRewriter:
    def __init__(
        self, model: Model, level: LevelSettings, beam_size: int, wishes: Wishes = _NO_WISHES
    ) -> None:
        self._model, self._level, self._beam_size, self._wishes = model, level, beam_size, wishes
        self._batch_tokens = _BATCH_TOKENS[model.device.type]
        self._spelling = wishes.limit and Spelling(wishes.limit, model.tokenizer, model.backbone.end_token)

    def rewrite(self, sentences: Sequence[str]) -> list[Result]:
        results = [Result(sentence, Status.UNCHANGED) for sentence in sentences]
        tasks = []
        for place, sentence in enumerate(sentences):
            spaced = self._model.language.spaced(sentence)
            if len(spaced.split()) < _FEWEST_WORDS or not self._model.language.has_own_script(sentence):
                continue
            if task := self._task(place, sentence, spaced):
                tasks.append(task)
            else:
                results[place] = passed_through(sentence, Status.TOO_LONG)
        for task, hypotheses in self._search(tasks):
            results[task.place] = self._choose(task, hypotheses)
        return results

    def _task(self, place: int, sentence: str, spaced: str) -> _Task | None:
        """None for a sentence that is too long for the model."""
        limit = self._model.description.max_tokens
        if spaced.count(" ") >= limit:
            return None
        copied = whole_words(spaced, [*self._wishes.keep.spans(spaced), *self._model.unseen(spaced)])
        stand_ins = self._model.stand_ins(spaced, copied)
        source = self._model.source(stand_ins.hide(spaced), request(self._level, spaced), self._wishes.rules)
        return _Task(place, sentence, spaced, source, stand_ins) if len(source.tokens) <= limit else None

    def _search(self, tasks: list[_Task]) -> Iterator[tuple[_Task, list[Hypothesis]]]:
        """Longest first, in batches that are halved for good whenever memory runs out."""
        tasks = sorted(tasks, key=lambda task: -len(task.source.tokens))
        start = 0
        while start < len(tasks):
            cost = max(len(tasks[start].source.tokens), 16) * self._beam_size
            batch = tasks[start : start + max(1, self._batch_tokens // cost)]
            limits = [len(task.source.tokens) * 3 // 2 + 10 for task in batch]
            prices = [self._spelling.prices(task.sentence) for task in batch] if self._spelling else []
            try:
                found = beam_search(self._model, [t.source for t in batch], self._beam_size, limits, prices)
            except (MemoryError, RuntimeError) as error:
                if len(batch) == 1 or not _is_out_of_memory(error):
                    raise
                self._batch_tokens = len(batch) * cost // 2
                continue
            yield from zip(batch, found, strict=True)
            start += len(batch)

    def _choose(self, task: _Task, hypotheses: list[Hypothesis]) -> Result:
        """The best hypothesis that is whole, or else the source."""
        limit = self._wishes.limit
        for hypothesis in hypotheses:
            text = task.stand_ins.restore(self._model.tokenizer.decode(hypothesis.tokens))
            if text == task.spaced:
                return Result(task.sentence, Status.UNCHANGED)
            if hypothesis.ended and text and has_letters(text):
                edits = find_edits(task.spaced, text, self._candidates(task))
                result = rewritten(task.sentence, task.spaced, edits, self._model.language)
                if not limit or limit.accepts(task.sentence, result.text or ""):
                    return result
        return passed_through(task.sentence, Status.UNSAFE)

    def _candidates(self, task: _Task) -> list[Candidate]:
        """Matched anew, since stand-ins may have shifted the places of those that the model read."""
        tables = (table for table in (self._wishes.rules, self._model.rules) if table)
        most = self._model.description.candidates
        return [found for table in tables for found in find_candidates(table, task.spaced, most)]


def _is_out_of_memory(error: Exception) -> bool:
    # On a CPU, torch raises a plain RuntimeError.
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or "can't allocate memory" in str(error)
