"""What the search asks of a model."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from simp_core.model.reader import Reader, Source

Continuation = tuple[float, int, int]
"""A total, the place of the beam among its sentence's, and the token that would follow."""


class Beam(NamedTuple):
    """The sentence's beam at the place `parent` got one more `token`. `total` sums the log-probabilities."""

    parent: int
    token: int
    total: float
    tokens: list[int]
    states: tuple[str, ...]


class Target(NamedTuple):
    """An output whose tokens are scored from the place `first` on."""

    tokens: list[int]
    first: int


class Steps(Protocol):
    def advance(self, beams: Mapping[int, Sequence[Beam]], count: int) -> list[list[Continuation]]:
        """Feeds the beams of the sentences that are still open, given by their places in the batch and in
        order. Gives the `count` best continuations of each, the best first."""


class Engine(Protocol):
    """Runs one model on one kind of processor."""

    @property
    def reader(self) -> Reader: ...

    @property
    def batch_tokens(self) -> int:
        """Source tokens times beams in one batch of a search."""

    def start(self, sources: Sequence[Source]) -> Steps: ...

    def score(
        self, sources: Sequence[Source], targets: Sequence[Sequence[Target]]
    ) -> list[list[list[float]]]:
        """Gives the log-probabilities of each source's targets, [sources][targets][tokens from `first` on].

        The sources have no made entries and no caution, and own every token of their targets.
        """
