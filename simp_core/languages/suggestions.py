"""A lexicon's rules, and the edits that a language suggests for a sentence before any is judged."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Protocol

from simp_core.errors import InputError

DROP = "-"
"""The simple side of a rule that deletes padding."""


class LexiconRule(NamedTuple):
    """One line of a lexicon. Each language gives its own meaning to `kind` and `conditions`.

    `kind` is the part of speech. A rule that does not hold `always` holds in one sense of its hard side.
    A `simple` side in brackets is an explanation, which follows the term instead of replacing it.
    """

    hard: str
    kind: str
    simple: str
    always: bool
    conditions: tuple[str, ...] = ()

    @property
    def explains(self) -> bool:
        return self.simple[0] in "(（"

    def check(self, kinds: Collection[str], flags: Collection[str]) -> None:
        """Refuses a part of speech or a condition that the rule's language does not have."""
        if self.kind not in kinds:
            raise InputError(
                f"the rule '{self}' has the part of speech '{self.kind}'; choose from {', '.join(kinds)}"
            )
        for condition in self.conditions:
            if condition not in flags and not condition.startswith(("not ", "only ")):
                raise InputError(
                    f"the rule '{self}' has the condition '{condition}', which is no flag and no pattern"
                )

    def __str__(self) -> str:
        return f"{self.hard} -> {self.simple}"


class Suggestion(NamedTuple):
    """`sentence[start:end]` could become `replacement`, inflected and with its article.

    `rule` is "hard -> simple". `kind` is "replace", "explain" or "split". `context` holds what the edit judge
    may weigh, such as the neighbouring words and their tags: the judge learns a weight for each value, alone
    and together with the rule. `measures` are numbers for it to weigh.
    """

    start: int
    end: int
    replacement: str
    rule: str
    kind: str
    context: Mapping[str, str]
    measures: Mapping[str, float]
    source: LexiconRule | None = None


class Suggester(Protocol):
    def suggest(self, sentence: str) -> list[Suggestion]:
        """Gives the suggestions in the order of their places. Those that overlap are alternatives."""
