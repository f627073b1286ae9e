"""The neural system: batched beam search with the rule memory, free to write any rewrite."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from simp_core.checks.guard import Guard
from simp_core.io import storage
from simp_core.languages.analysis import Analysis
from simp_core.languages.base import Language
from simp_core.languages.registry import get_language
from simp_core.languages.suggestions import LexiconRule
from simp_core.languages.tokens import has_letters
from simp_core.lexicon.limit import WordLimit
from simp_core.lexicon.lists import UserLists
from simp_core.lexicon.terms import whole_words
from simp_core.model.controls import lighter, request
from simp_core.model.description import LevelSettings
from simp_core.model.folder import JUDGE, LEXICON
from simp_core.model.judge import EditJudge
from simp_core.model.parts import ModelParts
from simp_core.model.reader import Source
from simp_core.model.stand_ins import StandIns
from simp_core.options import Options
from simp_core.results import Status
from simp_core.rules.importing import read_rules
from simp_core.rules.lexicon import read_lexicon
from simp_core.rules.matching import RuleMatch, match_rules
from simp_core.rules.table import RuleTable
from simp_core.search.batches import Batcher
from simp_core.search.beam import Constraint, Hypothesis
from simp_core.search.engines import fastest, read_fastest
from simp_core.search.guarding import GuardConstraint
from simp_core.search.spelling import Spelling
from simp_core.search.steps import Engine
from simp_core.systems.base import Candidate, Draft, Proposer, Rewording, System
from simp_core.systems.judged.proposer import JudgedProposer

# A heading or label has nothing to simplify, and the model would make a sentence of it.
_FEWEST_WORDS = 3
_RETRY_BEAM_SIZE = 4


class _Attempt(NamedTuple):
    level: LevelSettings
    beam_size: int


class _Masked(NamedTuple):
    """A draft as the model reads it, with codes for the words that it must not spell."""

    draft: Draft
    stand_ins: StandIns
    text: str


class NeuralProposer(Proposer):
    """With `retry`, a sentence whose hypotheses were all refused is searched again at a lighter level, with
    the guard inside the search."""

    language: Language

    def __init__(
        self,
        engine: Engine,
        level: LevelSettings,
        beam_size: int,
        *,
        retry: bool = False,
        rules: RuleTable | None = None,
        limit: WordLimit | None = None,
    ) -> None:
        self._reader = reader = engine.reader
        self.language = reader.language
        self._rules = rules
        self._batcher = Batcher(engine)
        self._spelling = limit and Spelling(limit, reader.tokenizer, reader.end_token)
        self._attempts = [_Attempt(level, beam_size)]
        if retry:
            sizes = {max(beam_size, _RETRY_BEAM_SIZE)}
            # Without controls, a second search as narrow as the first would mostly repeat it.
            if reader.description.controls:
                sizes.add(beam_size)
            self._attempts += [_Attempt(lighter(level), size) for size in sorted(sizes)]
        self.attempts = len(self._attempts)

    def propose(
        self, drafts: Sequence[Draft], count: int, attempt: int
    ) -> list[Iterable[Candidate] | Status]:
        level, beam_size = self._attempts[attempt]
        proposals: list[Iterable[Candidate] | Status] = []
        searched: list[tuple[int, _Masked]] = []
        for place, draft in enumerate(drafts):
            proposals.append([Rewording(draft.text)])
            if len(draft.spaced.split()) < _FEWEST_WORDS or not has_letters(draft.text):
                continue
            if masked := self._mask(draft):
                searched.append((place, masked))
            else:
                proposals[place] = Status.TOO_LONG

        sources = [self._source(masked, level) for _, masked in searched]
        constraints = [self._constraints(masked, guarded=attempt > 0) for _, masked in searched]
        # After a refusal, the way out may be a hypothesis that is far behind the best.
        narrowing = count == 1 and attempt == 0
        found = self._batcher.search(sources, max(beam_size, count), constraints, narrowing=narrowing)
        for index, hypotheses in found:
            place, masked = searched[index]
            proposals[place] = self._candidates(masked, sources[index], hypotheses)
        return proposals

    def _mask(self, draft: Draft) -> _Masked | None:
        """Gives None for a sentence that is too long."""
        reader, text = self._reader, draft.text
        if text.count(" ") >= reader.description.max_tokens:
            return None
        copied = whole_words(text, [*draft.masks(text), *reader.unseen(text)])
        stand_ins = reader.stand_ins(text, copied)
        masked = stand_ins.hide(text)
        if len(reader.tokenizer.encode(masked)) >= reader.description.max_tokens:
            return None
        return _Masked(draft, stand_ins, masked)

    def _source(self, masked: _Masked, level: LevelSettings) -> Source:
        source = self._reader.source(masked.text, request(level, masked.draft.text), self._rules)
        return source._replace(caution=level.caution)

    def _constraints(self, masked: _Masked, *, guarded: bool) -> list[Constraint]:
        constraints: list[Constraint] = []
        if self._spelling:
            constraints.append(self._spelling.constraint(masked.draft.text))
        if guarded:
            guard = Guard(Analysis(masked.text, self.language))
            reader = self._reader
            constraints.append(GuardConstraint(guard, reader.tokenizer.piece, reader.end_token))
        return constraints

    def _candidates(
        self, masked: _Masked, source: Source, hypotheses: list[Hypothesis]
    ) -> Iterator[Candidate]:
        matches = self._matches(masked, source)
        for hypothesis in hypotheses:
            text = masked.stand_ins.restore(self._reader.tokenizer.decode(hypothesis.tokens))
            is_whole = hypothesis.ended and text and has_letters(text)
            yield Rewording(text if is_whole or text == masked.draft.text else None, matches)

    def _matches(self, masked: _Masked, source: Source) -> list[RuleMatch]:
        spaced, most = masked.draft.spaced, self._reader.description.candidates
        added = match_rules(self._rules, spaced, most) if self._rules else []
        # Codes and the glossary shift the places of the rules that the model read.
        own = source.matches if masked.text == spaced else match_rules(self._reader.rules, spaced, most)
        return added + own


@dataclass(frozen=True)
class Neural:
    """A model with a `judge` makes judged edits from its `lexicon`, and any other rewrites freely.

    A user who turns the judge off asks for no confidence, so guessed words are then not distrusted either.
    """

    parts: ModelParts
    options: Options
    added_rules: RuleTable | None = None
    judge: EditJudge | None = None
    lexicon: Sequence[LexiconRule] = ()
    is_judge_off: bool = False

    @property
    def rules(self) -> RuleTable:
        return self.parts.rules

    def proposer(self, lists: UserLists) -> Proposer:
        engine = cache(lambda: fastest(self.parts))
        if self.judge is None:
            return self._free(engine(), lists)
        language, least = get_language(self.parts.description.language), self.options.min_confidence
        caution = self.judge.settings.levels[self.options.level]
        return JudgedProposer(
            language,
            language.suggester(self.lexicon),
            self.judge,
            caution.model_copy(update={"min_confidence": least}) if least else caution,
            engine,
            lambda: self._free(engine(), lists),
            self.added_rules,
            given=bool(least),
        )

    def _free(self, engine: Engine, lists: UserLists) -> Proposer:
        options, description = self.options, self.parts.description
        # A rewrite that is taken apart for the judge should stay close to its source.
        level = description.levels["light" if self.judge else options.level]
        if self.judge:
            level = level.model_copy(update={"split_over": None})
        elif self.is_judge_off:
            level = level.model_copy(update={"caution": 0})
        return NeuralProposer(
            engine,
            level,
            options.beam_size_for(description.beam_size),
            retry=options.guard,
            rules=self.added_rules,
            limit=lists.limit,
        )


def read(folder: str, options: Options) -> System:
    added_rules = read_rules(options.rules) if options.rules else None
    judge = storage.join(folder, JUDGE)
    has_judge = storage.is_file(judge)
    if options.min_confidence == 0 or not has_judge:
        return Neural(read_fastest(folder), options, added_rules, is_judge_off=has_judge)
    lexicon = read_lexicon(storage.join(folder, LEXICON))
    return Neural(read_fastest(folder), options, added_rules, EditJudge.read(judge), lexicon)
