"""What the run report measures, gathered a row at a time from the prose and never from the markup."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simp_core.corpus.finished import Text
from simp_core.io.pages import MOST_CASES, Piece, pieces
from simp_core.languages.base import Language
from simp_core.metrics.facts import find_faults
from simp_core.metrics.measure import Floats
from simp_core.metrics.readability import readability
from simp_core.pipeline.explanations import explained_term
from simp_core.pipeline.prose import PlainSentence
from simp_core.results import Sentence, Status
from simp_core.review.marks import changes
from simp_core.review.ranking import LONGEST_SENTENCE
from simp_core.review.sampling import prose_of
from simp_core.rules.edits import apply_edits

MOST_PAGES = 5000
FEWEST_WORDS = 10
GRADES = {"under 6": 6, "6 to 9": 9, "9 to 12": 12, "12 to 15": 15, "15 and over": np.inf}
CONFIDENCES = {
    "under 50%": 0.5,
    "50 to 80%": 0.8,
    "80 to 90%": 0.9,
    "90 to 95%": 0.95,
    "95 to 99%": 0.99,
    "99% and over": np.inf,
}
_PASSED_THROUGH = (Status.UNSAFE, Status.FAILED, Status.TOO_LONG, Status.OTHER_LANGUAGE)


class Page(NamedTuple):
    """A row, with its grade or, in a language without grades, its words per sentence.

    `is_long` tells whether it has enough words for that to mean anything.
    """

    name: str
    change: str | None
    sentences: int
    rewritten: int
    passed: int
    before: float
    after: float
    confidence: float | None
    is_long: bool


class Case(NamedTuple):
    """A sentence with the `faults` that the fact checks found, and the `flags` that the run gave it."""

    name: str
    column: str
    source: str
    output: str
    confidence: float | None
    faults: list[str]
    flags: list[str]
    pieces: list[Piece]


class Figures:
    """`rewritten` counts the sentences that the system changed, and `judged` those with a confidence."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._score = readability([], language).score
        self._sums = {when: np.zeros(3) for when in ("before", "after")}
        self._pages: list[Page] = []
        self._cases: dict[tuple[str, str], Case] = {}
        self.scale = "fkgl" if language.has_grades else "slen"
        self.rows = self.pages_with_prose = self.sentences = self.rewritten = self.with_faults = 0
        self.expected_errors = 0.0
        self.grades: dict[str, Counter[str]] = {when: Counter() for when in self._sums}
        self.confidences: Counter[str] = Counter()
        self.operations: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        self.rules: Counter[str] = Counter()

    def add_row(self, texts: Sequence[Text]) -> None:
        """Takes the texts of one row, which together are a page."""
        self.rows += 1
        found = [
            (text.column, sentence, plain)
            for text in texts
            for sentence, plain in zip(text.result.sentences, prose_of(text), strict=True)
        ]
        if not found:
            return
        name = texts[0].id or f"row {texts[0].number:,}"
        rewritten = self.rewritten
        for column, sentence, plain in found:
            self._add_sentence(name, column, sentence, plain)
        before = self._add_readability("before", [plain.source for _, _, plain in found])
        after = self._add_readability("after", [plain.output for _, _, plain in found])
        edited = [sentence for _, sentence, _ in found if sentence.edits]
        confidences = [sentence.confidence for sentence in edited if sentence.confidence is not None]
        page = Page(
            name=name,
            change=texts[0].change,
            sentences=len(found),
            rewritten=self.rewritten - rewritten,
            passed=sum(sentence.status in _PASSED_THROUGH for _, sentence, _ in found),
            before=float(self._score(before)[self.scale]),
            after=float(self._score(after)[self.scale]),
            confidence=min(confidences, default=None),
            is_long=before[1] >= FEWEST_WORDS,
        )
        self.pages_with_prose += 1
        self._pages.append(page)
        if len(self._pages) > 2 * MOST_PAGES:
            self._pages = self.hardest_pages()

    @property
    def judged(self) -> int:
        return self.confidences.total()

    def scores(self, when: str) -> dict[str, float]:
        return {name: float(value) for name, value in self._score(self._sums[when]).items()}

    def hardest_pages(self) -> list[Page]:
        return sorted(self._pages, key=lambda page: (not page.is_long, -page.after))[:MOST_PAGES]

    def worst_cases(self) -> list[Case]:
        return sorted(self._cases.values(), key=_badness)[:MOST_CASES]

    def _add_readability(self, when: str, sentences: list[str]) -> Floats:
        """Gives the page's number of sentences, words and syllables."""
        statistics = readability(sentences, self._language).statistics  # [sentences, 3]
        if self._language.has_grades:
            self.grades[when].update(_band(grade, GRADES) for grade in self._score(statistics)["fkgl"])
        sums: Floats = statistics.sum(0)
        self._sums[when] += sums
        return sums

    def _add_sentence(self, name: str, column: str, sentence: Sentence, plain: PlainSentence) -> None:
        self.sentences += 1
        if sentence.status == Status.APPROVED or not plain.edits:
            return
        source, output, language = plain.source, plain.output, self._language
        edits = changes(plain, language)
        # An explanation leaves the sentence as it is, and may hold a number or a "not" of its own.
        reworded = apply_edits(source, [edit for edit in edits if not explained_term(edit)])
        faults = find_faults(source, reworded, language)
        if edits:
            self.rewritten += 1
            self.with_faults += bool(faults)
            self.faults.update(faults)
            self.rules.update(edit.rule for edit in edits if edit.rule)
            self.operations["Split"] += language.count_sentences(output) > language.count_sentences(source)
            self.operations["Shortened"] += len(language.words(output)) < len(language.words(source))
            self.operations["Given an explanation"] += any(map(explained_term, edits))
        if edits and sentence.confidence is not None:
            self.confidences[_band(sentence.confidence, CONFIDENCES)] += 1
            self.expected_errors += 1 - sentence.confidence
        if len(source) <= LONGEST_SENTENCE:
            flags = list(dict.fromkeys(str(edit.reason) for edit in plain.edits if edit.reason))
            case = Case(
                name, column, source, output, sentence.confidence, faults, flags, pieces(source, edits)
            )
            self._cases.setdefault((source, output), case)
        if len(self._cases) > 2 * MOST_CASES:
            self._cases = {(case.source, case.output): case for case in self.worst_cases()}


def _band(value: float, limits: dict[str, float]) -> str:
    return next(name for name, limit in limits.items() if value < limit)


def _badness(case: Case) -> tuple[float, ...]:
    """Faults come first, then the least confidence, then flags, and then the most text lost."""
    confidence = 1.0 if case.confidence is None else case.confidence
    return -len(case.faults), confidence, -len(case.flags), len(case.output) / max(len(case.source), 1)
