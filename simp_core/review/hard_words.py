"""Finds the commonest hard words that a run neither replaced nor explained."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from simp_core.corpus.finished import FinishedRun
from simp_core.documents.protected import protected_spans
from simp_core.documents.sentences import Span
from simp_core.errors import SimpError
from simp_core.languages.base import Language, Word
from simp_core.lexicon.terms import Terms
from simp_core.pipeline.explanations import explained_term
from simp_core.pipeline.prose import PlainSentence
from simp_core.results import Status
from simp_core.review.excerpts import end_of, start_of
from simp_core.review.ranking import LONGEST_SENTENCE
from simp_core.review.sampling import prose_of, sample_texts

SENTENCES_READ = 10_000
_MOST_WORDS = 50
# Such a word occurs less than once in 100,000 words.
_HARD_RARITY = 5.0
_SKIPPED = (Status.APPROVED, Status.OTHER_LANGUAGE)
_EXAMPLE_MARGIN = 60


class HardWord(NamedTuple):
    """`example` is its first use: what stands before it, its spelling there, and what follows."""

    word: str
    times: int
    example: tuple[str, str, str]


def commonest_hard_words(run: FinishedRun, language: Language, keep: Terms) -> list[HardWord]:
    """Counts by base form, in about `SENTENCES_READ` sentences. Names and terms to keep are not hard."""
    is_hard = _test_of_hardness(run, language)
    counts: Counter[str] = Counter()
    examples: dict[str, tuple[str, str, str]] = {}
    for text in sample_texts(run, SENTENCES_READ):
        prose = prose_of(text)
        explained = {part for term in _explained_terms(prose) for part in term.lower().split()}
        for sentence, plain in zip(text.result.sentences, prose, strict=True):
            if sentence.status in _SKIPPED or len(plain.source) > LONGEST_SENTENCE:
                continue
            flagged = [edit.place() for edit in plain.edits if edit.reason == Status.HARD_WORDS]
            for word in _words_left(plain, language, keep):
                if (is_hard(word) or _lies_in(word, flagged)) and explained.isdisjoint(word.forms):
                    counts[word.forms[-1]] += 1
                    examples.setdefault(word.forms[-1], _example(plain.source, word))
    return [HardWord(word, times, examples[word]) for word, times in counts.most_common(_MOST_WORDS)]


def _test_of_hardness(run: FinishedRun, language: Language) -> Callable[[Word], bool]:
    """Where a language has no frequencies, a word is hard if it is outside the core vocabulary.

    That is the vocabulary of the run's model or, if this machine lacks it, of the language's own.
    """
    if language.has_frequencies:
        return lambda word: min(map(language.rarity, word.forms)) >= _HARD_RARITY
    from simp_core.loading import CORE, read_vocabulary  # This imports torch.

    for model in (run.manifest["model"] or language.code, language.code):
        with suppress(SimpError):
            core = read_vocabulary(CORE, model)
            break
    else:
        return lambda _: False
    return lambda word: not core.allows(word)


def _explained_terms(prose: Iterable[PlainSentence]) -> Iterator[str]:
    for sentence in prose:
        yield from filter(None, map(explained_term, sentence.edits))


def _words_left(sentence: PlainSentence, language: Language, keep: Terms) -> Iterator[Word]:
    source = sentence.source
    replaced = [
        edit.place()
        for edit in sentence.edits
        if edit.reason in (None, Status.HARD_WORDS) and edit.replacement != source[edit.start : edit.end]
    ]
    closed = [*replaced, *keep.spans(source), *protected_spans(source)]
    for word in language.analyse(source):
        # The glossary may have replaced a word of a sentence that was passed through.
        is_left = source[word.start : word.end] in sentence.output and not _lies_in(word, closed)
        if is_left and not word.exempt and not language.is_function_word(word.forms[0]):
            yield word


def _lies_in(word: Word, spans: Iterable[Span]) -> bool:
    return any(start < word.end and word.start < end for start, end in spans)


def _example(source: str, word: Word) -> tuple[str, str, str]:
    before, after = source[: word.start], source[word.end :]
    return end_of(before, _EXAMPLE_MARGIN), source[word.start : word.end], start_of(after, _EXAMPLE_MARGIN)
