"""What simplifying a text gives, and the interface of anything that rewrites sentences."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol, runtime_checkable


class Status(StrEnum):
    """What happened to a text. A text of several sentences has the last of their statuses in this order."""

    EMPTY = "empty"
    UNCHANGED = "unchanged"
    OTHER_LANGUAGE = "other_language"
    APPROVED = "approved"
    SIMPLIFIED = "simplified"
    HARD_WORDS = "hard_words"
    TOO_LONG = "too_long"
    UNSAFE = "unsafe"
    FAILED = "failed"


@dataclass(frozen=True)
class Edit:
    """`source[start:end]` became `replacement`. Offsets count Unicode code points.

    `rule` is "hard -> simple" where a rule applied. `reason` is set on a sentence that was passed
    through, whose replacement is then its own text after any glossary, and on each word of the output
    that is outside the vocabulary, which is then the replacement. `confidence` is the probability that
    the edit is right, or None where no judge gave one.
    """

    start: int
    end: int
    replacement: str
    rule: str | None = None
    reason: Status | None = None
    confidence: float | None = field(default=None, compare=False)

    def place(self) -> tuple[int, int]:
        return self.start, self.end


@dataclass(frozen=True)
class Sentence:
    """What became of the sentence `source[start:end]`. Its edits count their offsets in the whole source."""

    start: int
    end: int
    text: str
    status: Status
    confidence: float | None = None
    checks: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()


@dataclass(frozen=True)
class Result:
    """A simplified text. Applying `edits` to the source gives `text`.

    `confidence` is the probability that it has no error, or None where there is no judge. `checks` names
    each check that refused a candidate or an edit on the way to it.
    """

    text: str | None
    status: Status
    edits: tuple[Edit, ...] = ()
    confidence: float | None = field(default=None, compare=False)
    sentences: tuple[Sentence, ...] = field(default=(), compare=False)
    checks: tuple[str, ...] = field(default=(), compare=False)


def passed_through(sentence: str, reason: Status) -> Result:
    return Result(sentence, reason, (Edit(0, len(sentence), sentence, reason=reason),))


class Rewriter(Protocol):
    def rewrite(self, sentences: Sequence[str]) -> list[Result]:
        """One result for each sentence. A sentence has single spaces and no line breaks."""


@runtime_checkable
class Ranker(Protocol):
    def rank(self, sentences: Sequence[str], count: int) -> list[list[Result]]:
        """For each sentence, from one to `count` different results, the best first."""
