"""What a run counts: in its shards, and against the run before it."""

from collections import Counter
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from simp_core.results import Status


@dataclass(frozen=True)
class Counts:
    """`statuses` counts texts, and `checks` the sentences on which each check fired.

    `failed` counts the rows in which a text failed, and `unreadable` those that are not among the `rows`.
    Each sentence was `decoded` by this run, `repeated` one that was, was found among the `approved`, or
    was `reused`. `usage` is what this run's system spent.
    """

    rows: int = 0
    sentences: int = 0
    decoded: int = 0
    statuses: dict[str, int] = field(default_factory=dict)
    sentence_statuses: dict[str, int] = field(default_factory=dict)
    checks: dict[str, int] = field(default_factory=dict)
    failed: int = 0
    unreadable: int = 0
    repeated: int = 0
    approved: int = 0
    usage: dict[str, int] = field(default_factory=dict)

    @property
    def unsafe(self) -> int:
        return self.sentence_statuses.get(Status.UNSAFE, 0)

    @property
    def reused(self) -> int:
        """The sentences whose results an earlier run had made."""
        return self.sentences - self.decoded - self.repeated - self.approved

    def as_stored(self) -> Self:
        """Gives the counts of a later run that takes these rows as they are."""
        return replace(self, decoded=0, repeated=0, usage={})

    def __add__(self, other: Self) -> "Counts":
        names = [own.name for own in fields(self)]
        return Counts(**{name: _add(getattr(self, name), getattr(other, name)) for name in names})


def _add(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return dict(sorted((Counter(first) + Counter(second)).items()))
    return first + second


@dataclass(frozen=True)
class Tally:
    new: int = 0
    changed: int = 0
    gone: int = 0

    def __add__(self, other: Self) -> "Tally":
        return Tally(self.new + other.new, self.changed + other.changed, self.gone + other.gone)


@dataclass(frozen=True)
class Changes:
    """How an output differs from the one before it. Of the `first` one, every row and sentence is new.

    Otherwise a sentence counts once, however often it occurs.
    """

    rows: Tally = Tally()
    sentences: Tally = Tally()
    first: bool = False


@dataclass(frozen=True)
class Night:
    """One finished run in an output's history. `finished` is a time in UTC, in ISO 8601."""

    finished: str
    rows: int
    sentences: int
    decoded: int
    unsafe: int
    changes: Changes
