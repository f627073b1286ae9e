"""What a system gets from the pipeline, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from simp_core.documents.protected import protected_spans
from simp_core.documents.sentences import Span
from simp_core.languages.analysis import Analysis
from simp_core.languages.base import Language
from simp_core.lexicon.lists import UserLists
from simp_core.results import Edit, Status
from simp_core.rules.matching import RuleMatch
from simp_core.rules.table import RuleTable


class InContext(str):
    """A sentence that knows its neighbours. They do not count when sentences are compared, so one that occurs
    several times is rewritten once, with the neighbours that it had first."""

    __slots__ = ("neighbours",)
    neighbours: tuple[str, str]

    @classmethod
    def each_of(cls, sentences: Sequence[str]) -> list[str]:
        """Takes the sentences of one text, in order."""
        placed: list[str] = []
        for before, text, after in zip(["", *sentences], sentences, [*sentences[1:], ""], strict=False):
            sentence = cls(text)
            sentence.neighbours = before, after
            placed.append(sentence)
        return placed


class Draft:
    """A sentence on its way through the pipeline. Each of its forms is worked out once, when it is needed.

    `source` is the sentence with single spaces, and `spaced` that with spaces between all its words. `text`
    is `spaced` after the glossary, whose replacements are `required`. `neighbours` are the sentences before
    and after it in its text, or empty.
    """

    def __init__(self, source: str, language: Language, lists: UserLists) -> None:
        self.source = str(source)
        self.neighbours = source.neighbours if isinstance(source, InContext) else ("", "")
        self.language = language
        self._lists = lists

    @cached_property
    def spaced(self) -> str:
        return self.language.spaced(self.source)

    @property
    def text(self) -> str:
        return self._after_glossary[0]

    @property
    def required(self) -> Sequence[str]:
        return self._after_glossary[1]

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.text, self.language)

    def masks(self, text: str) -> list[Span]:
        """Gives the spans of one of its forms that must come through as they are."""
        return [*self._lists.keep.spans(text), *protected_spans(text)]

    @cached_property
    def _after_glossary(self) -> tuple[str, list[str]]:
        glossary = self._lists.glossary
        return glossary.apply(self.spaced, self._lists.keep) if glossary else (self.spaced, [])


class Rewording(NamedTuple):
    """A candidate that is taken or refused whole: a spaced rewrite of a draft's `text`.

    Without `text` the system produced nothing usable. `matches` are rules, matched on the draft's `spaced`
    form, by which its edits can be named.
    """

    text: str | None
    matches: Sequence[RuleMatch] = ()


class Editing(NamedTuple):
    """A candidate whose edits of a draft's `source` are independent, so that each can be undone alone."""

    edits: Sequence[Edit]
    judged: bool = False
    """Whether its edits have confidences, so that the result gets one too."""


Candidate = Rewording | Editing


class Refused(list[Candidate]):
    """No candidates, because the system's own `check` refused what it had."""

    def __init__(self, check: str) -> None:
        super().__init__()
        self.check = check


class Proposer(ABC):
    language: Language | None = None
    """None for a system that takes any language."""
    attempts = 1
    """How often it is asked for a sentence whose candidates were all refused."""
    leaves_foreign = False
    """Whether it is spared the sentences in languages that simp lacks, though it has no one `language`."""
    sentences_at_once: int | None = None
    """For a system whose answers cost money: the most sentences whose results an outage may lose."""
    last_failure: str | None = None
    """Why it last gave a sentence the status `failed`."""

    @abstractmethod
    def propose(
        self, drafts: Sequence[Draft], count: int, attempt: int
    ) -> list[Iterable[Candidate] | Status]:
        """Gives each draft's candidates, the best first, or the status with which it is passed through.

        The caller wants up to `count` different results. `attempt` counts from 0.
        """

    def estimate_usage(self, drafts: Sequence[Draft]) -> dict[str, int]:
        """Gives what proposing would spend, such as an endpoint's tokens."""
        return {}


class System(Protocol):
    """A system as it was read from its folder, in a form that processes can share."""

    @property
    def rules(self) -> RuleTable | None:
        """The rules that it was trained with, by which its use of rules is scored."""

    def proposer(self, lists: UserLists) -> Proposer: ...
