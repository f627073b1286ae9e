"""The neural rewriter: sentences to length-sorted batches, through the search, and back to text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from simp_core.model.controls import request
from simp_core.model.description import LevelSettings
from simp_core.model.network import Model, Source
from simp_core.model.stand_ins import StandIns
from simp_core.results import Result, Status, passed_through
from simp_core.rules.edits import find_edits
from simp_core.rules.matching import find_candidates
from simp_core.rules.table import RuleTable
from simp_core.search.beam import Hypothesis, beam_search
from simp_core.text.words import has_letters

# Raise this with any change that alters outputs, so that corpus runs do not reuse older ones.
DECODING_VERSION = 1
# A heading or label has nothing to simplify, and the model would make a sentence of it.
_FEWEST_WORDS = 3
# Source tokens times beams in one batch.
_BATCH_TOKENS = {"cpu": 2048, "cuda": 65536}


class _Task(NamedTuple):
    place: int
    source: Source
    stand_ins: StandIns


class NeuralRewriter:
    def __init__(
        self, model: Model, level: LevelSettings, beam_size: int, new_rules: RuleTable | None = None
    ) -> None:
        self._new_rules = new_rules
        self._model, self._level, self._beam_size = model, level, beam_size
        self._batch_tokens = _BATCH_TOKENS[model.device.type]

    def rewrite(self, sentences: Sequence[str]) -> list[Result]:
        results = [Result(sentence, Status.UNCHANGED) for sentence in sentences]
        tasks = []
        for place, sentence in enumerate(sentences):
            if len(sentence.split()) < _FEWEST_WORDS:
                continue
            if task := self._task(place, sentence):
                tasks.append(task)
            else:
                results[place] = passed_through(sentence, Status.TOO_LONG)
        for task, hypotheses in self._search(tasks):
            results[task.place] = self._choose(sentences[task.place], task.stand_ins, hypotheses)
        return results

    def _task(self, place: int, sentence: str) -> _Task | None:
        """None for a sentence that is too long for the model."""
        limit = self._model.description.max_tokens
        if sentence.count(" ") >= limit:
            return None
        stand_ins = self._model.stand_ins(sentence)
        source = self._model.source(stand_ins.hide(sentence), request(self._level, sentence), self._new_rules)
        return _Task(place, source, stand_ins) if len(source.tokens) <= limit else None

    def _search(self, tasks: list[_Task]) -> Iterator[tuple[_Task, list[Hypothesis]]]:
        """Longest first, in batches that are halved for good whenever memory runs out."""
        tasks = sorted(tasks, key=lambda task: -len(task.source.tokens))
        start = 0
        while start < len(tasks):
            cost = max(len(tasks[start].source.tokens), 16) * self._beam_size
            batch = tasks[start : start + max(1, self._batch_tokens // cost)]
            limits = [len(task.source.tokens) * 3 // 2 + 10 for task in batch]
            try:
                found = beam_search(self._model, [task.source for task in batch], self._beam_size, limits)
            except (MemoryError, RuntimeError) as error:
                if len(batch) == 1 or not _is_out_of_memory(error):
                    raise
                self._batch_tokens = len(batch) * cost // 2
                continue
            yield from zip(batch, found, strict=True)
            start += len(batch)

    def _choose(self, sentence: str, stand_ins: StandIns, hypotheses: list[Hypothesis]) -> Result:
        """The best hypothesis that is whole, or else the source."""
        for hypothesis in hypotheses:
            text = stand_ins.restore(self._model.tokenizer.decode(hypothesis.tokens))
            if text == sentence:
                return Result(sentence, Status.UNCHANGED)
            if hypothesis.ended and text and has_letters(text):
                tables = (table for table in (self._new_rules, self._model.rules) if table)
                limit = self._model.description.candidates
                candidates = [found for table in tables for found in find_candidates(table, sentence, limit)]
                return Result(text, Status.SIMPLIFIED, find_edits(sentence, text, candidates))
        return passed_through(sentence, Status.UNSAFE)


def _is_out_of_memory(error: Exception) -> bool:
    # On a CPU, torch raises a plain RuntimeError.
    return isinstance(error, MemoryError | torch.OutOfMemoryError) or "can't allocate memory" in str(error)
