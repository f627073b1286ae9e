"""The neural rewriter: a sentence goes through the glossary, the search and the guard, and back to text."""

from collections.abc import Sequence
from typing import NamedTuple

from simp_core.model.controls import lighter, request
from simp_core.model.description import LevelSettings
from simp_core.model.network import Model
from simp_core.model.stand_ins import StandIns
from simp_core.results import Edit, Result, Status, passed_through
from simp_core.rules.edits import find_edits, rewritten
from simp_core.rules.glossary import Glossary
from simp_core.rules.matching import find_candidates
from simp_core.rules.table import RuleTable
from simp_core.rules.terms import NO_TERMS, Terms, whole_words
from simp_core.search.batches import Batcher
from simp_core.search.beam import Hypothesis, Prices
from simp_core.search.guard import Guard, GuardPrices
from simp_core.search.limit import WordLimit
from simp_core.search.spelling import Spelling
from simp_core.text.protected import protected_spans
from simp_core.text.words import has_letters

# Raise this with any change that alters outputs, so that corpus runs do not reuse older ones.
DECODING_VERSION = 5
# A heading or label has nothing to simplify, and the model would make a sentence of it.
_FEWEST_WORDS = 3
_RETRY_BEAM_SIZE = 4


class Wishes(NamedTuple):
    """What a user adds to a model."""

    rules: RuleTable | None = None
    keep: Terms = NO_TERMS
    limit: WordLimit | None = None
    glossary: Glossary | None = None
    guard: bool = False


_NO_WISHES = Wishes()


class _Attempt(NamedTuple):
    """A `retry` is for sentences whose hypotheses were all refused, and has the guard inside its search."""

    level: LevelSettings
    beam_size: int
    retry: bool = False


class _Task(NamedTuple):
    """`draft` is the `spaced` sentence after the glossary, whose replacements are `required`. The model
    reads it as `hidden`."""

    sentence: str
    spaced: str
    draft: str
    required: Sequence[str]
    stand_ins: StandIns
    hidden: str


class NeuralRewriter:
    def __init__(
        self, model: Model, level: LevelSettings, beam_size: int, wishes: Wishes = _NO_WISHES
    ) -> None:
        self._model, self._language, self._wishes = model, model.language, wishes
        self._batcher = Batcher(model)
        self._spelling = wishes.limit and Spelling(wishes.limit, model.tokenizer, model.backbone.end_token)
        self._attempts = [_Attempt(level, beam_size)]
        if wishes.guard:
            # Without controls, a second search as narrow as the first would mostly repeat it.
            sizes = {max(beam_size, _RETRY_BEAM_SIZE), *[beam_size] * bool(model.controls)}
            self._attempts += [_Attempt(lighter(level), size, retry=True) for size in sorted(sizes)]

    def rewrite(self, sentences: Sequence[str]) -> list[Result]:
        return [best for best, *_ in self.rank(sentences, 1)]

    def rank(self, sentences: Sequence[str], count: int) -> list[list[Result]]:
        prepared = list(map(self._prepare, sentences))
        results = {place: [own] for place, own in enumerate(prepared) if isinstance(own, Result)}
        tasks = {place: own for place, own in enumerate(prepared) if isinstance(own, _Task)}
        for attempt in self._attempts:
            results |= self._try(tasks, attempt._replace(beam_size=max(attempt.beam_size, count)), count)
            tasks = {place: task for place, task in tasks.items() if place not in results}
        for place, task in tasks.items():
            results[place] = [self._passed_through(task.sentence, task.spaced, task.draft, Status.UNSAFE)]
        limit = self._wishes.limit
        return [
            [limit.flag(sentence, result) if limit else result for result in results[place]]
            for place, sentence in enumerate(sentences)
        ]

    def _prepare(self, sentence: str) -> _Task | Result:
        """A result at once for a sentence that the model does not get."""
        model, keep, glossary = self._model, self._wishes.keep, self._wishes.glossary
        spaced = self._language.spaced(sentence)
        short = len(spaced.split()) < _FEWEST_WORDS
        if not short and self._language.is_foreign(sentence):
            return passed_through(sentence, Status.OTHER_LANGUAGE)
        draft, required = glossary.apply(spaced, keep) if glossary else (spaced, [])
        if short or not has_letters(draft):
            return self._result(sentence, spaced, draft)
        if draft.count(" ") < model.description.max_tokens:
            copied = whole_words(draft, [*keep.spans(draft), *protected_spans(draft), *model.unseen(draft)])
            stand_ins = model.stand_ins(draft, copied)
            hidden = stand_ins.hide(draft)
            if len(model.tokenizer.encode(hidden)) < model.description.max_tokens:
                return _Task(sentence, spaced, draft, required, stand_ins, hidden)
        return self._passed_through(sentence, spaced, draft, Status.TOO_LONG)

    def _try(self, tasks: dict[int, _Task], attempt: _Attempt, count: int) -> dict[int, list[Result]]:
        """The results of those tasks that got any."""
        places, rules, level = list(tasks), self._wishes.rules, attempt.level
        sources = [
            self._model.source(task.hidden, request(level, task.draft), rules)._replace(caution=level.caution)
            for task in tasks.values()
        ]
        prices = [self._prices(task, attempt) for task in tasks.values()]
        return {
            places[index]: chosen
            for index, hypotheses in self._batcher.search(sources, attempt.beam_size, prices)
            if (chosen := self._choose(tasks[places[index]], hypotheses, attempt, count))
        }

    def _prices(self, task: _Task, attempt: _Attempt) -> list[Prices]:
        prices: list[Prices] = [self._spelling.prices(task.draft)] if self._spelling else []
        if attempt.retry:
            guard = Guard(task.hidden, self._language)
            prices.append(GuardPrices(guard, self._model.tokenizer.piece, self._model.backbone.end_token))
        return prices

    def _choose(
        self, task: _Task, hypotheses: list[Hypothesis], attempt: _Attempt, count: int
    ) -> list[Result]:
        chosen: dict[str, Result] = {}
        for rank, hypothesis in enumerate(hypotheses):
            text = self._accepted(task, hypothesis)
            # A copy is no way round a refusal, and nor is what the model likes less than a copy.
            if text == task.draft and not chosen and (rank or attempt.retry):
                break
            if text:
                chosen[text] = self._result(task.sentence, task.spaced, text)
            if len(chosen) == count:
                break
        return list(chosen.values())

    def _accepted(self, task: _Task, hypothesis: Hypothesis) -> str | None:
        """The hypothesis as a spaced text, unless it is broken or goes against a wish."""
        wishes = self._wishes
        text = task.stand_ins.restore(self._model.tokenizer.decode(hypothesis.tokens))
        if text == task.draft:
            return text
        if not (hypothesis.ended and text and has_letters(text)):
            return None
        if wishes.guard:
            guard = Guard(task.draft, self._language)
            if any(guard.faults(text := guard.mended(text))):
                return None
        if wishes.glossary and not (text := wishes.glossary.uphold(text, task.required, wishes.keep)):
            return None
        return text if not wishes.limit or wishes.limit.accepts(task.draft, text) else None

    def _result(self, sentence: str, spaced: str, text: str) -> Result:
        if text == spaced:
            return Result(sentence, Status.UNCHANGED)
        glossary, most = self._wishes.glossary, self._model.description.candidates
        tables = (glossary and glossary.rules, self._wishes.rules, self._model.rules)
        # Matched anew, since stand-ins may have shifted the places of those that the model read.
        candidates = [found for table in tables if table for found in find_candidates(table, spaced, most)]
        return rewritten(sentence, spaced, find_edits(spaced, text, candidates), self._language)

    def _passed_through(self, sentence: str, spaced: str, draft: str, reason: Status) -> Result:
        text = self._result(sentence, spaced, draft).text or ""
        return Result(text, reason, (Edit(0, len(sentence), text, reason=reason),))
