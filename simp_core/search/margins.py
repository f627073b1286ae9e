"""Scores given edits: how much likelier the model finds each than copying the source at that place."""

from collections.abc import Sequence
from typing import NamedTuple

from simp_core.model.reader import Source
from simp_core.search.steps import Engine, Target

# The tokens after an edit show whether it fits what follows.
_TOKENS_AFTER = 3


class Margin(NamedTuple):
    """Log-probabilities: of the source's own tokens, of those that replace them, and what the tokens after
    them gain by the edit."""

    hard: float
    simple: float
    after: float


class _Branch(NamedTuple):
    """An edited sentence. It differs from the source from `start` up to `stop`, or `source_stop` there."""

    tokens: list[int]
    start: int
    stop: int
    source_stop: int


def find_margins(
    engine: Engine, sources: Sequence[Source], outputs: Sequence[Sequence[list[int]]]
) -> list[list[Margin]]:
    """Gives a margin for each of each source's outputs, which have one edit each and end in the end token.

    The sources have no made entries. Their copies and outputs are fed only as far as they matter.
    """
    branches = [
        [_branch(source.tokens, output) for output in own]
        for source, own in zip(sources, outputs, strict=True)
    ]
    widened = [
        source._replace(own_tokens=source.own_tokens.union(source.tokens, *own))
        for source, own in zip(sources, outputs, strict=True)
    ]
    targets = [_targets(source.tokens, own) for source, own in zip(sources, branches, strict=True)]
    return [
        list(map(_margin, own, scores[::2], scores[1::2]))
        for own, scores in zip(branches, engine.score(widened, targets), strict=True)
    ]


def _targets(source: list[int], branches: list[_Branch]) -> list[Target]:
    """Gives for each branch the copy, and then the branch itself."""
    return [
        Target(tokens[: stop + _TOKENS_AFTER], branch.start)
        for branch in branches
        for tokens, stop in ((source, branch.source_stop), (branch.tokens, branch.stop))
    ]


def _branch(source: list[int], output: list[int]) -> _Branch:
    shortest = min(len(source), len(output))
    start = next((i for i in range(shortest) if source[i] != output[i]), shortest)
    shared_end = next(
        (i for i in range(shortest - start) if source[-1 - i] != output[-1 - i]), shortest - start
    )
    return _Branch(output, start, len(output) - shared_end, len(source) - shared_end)


def _margin(branch: _Branch, copy: list[float], edited: list[float]) -> Margin:
    """Both lists of log-probabilities begin where the branch does."""
    hard, simple = branch.source_stop - branch.start, branch.stop - branch.start
    after = sum(edited[simple:][:_TOKENS_AFTER]) - sum(copy[hard:][:_TOKENS_AFTER])
    return Margin(sum(copy[:hard]), sum(edited[:simple]), after)
