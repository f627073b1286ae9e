"""Batched beam search. Every decision is made per sentence, so batch mates cannot change an output."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple, Protocol

from simp_core.model.reader import Reader, Source
from simp_core.search.steps import Beam, Continuation, Engine

# How many more continuations are looked at where the best ones may have a penalty.
_SPARE = 24


class Constraint(Protocol):
    """One sentence's constraint. Its state starts empty."""

    def step(self, state: str, token: int) -> tuple[float, str]:
        """What is taken from the token's log-probability, or infinity to forbid it, and the next state."""


class Hypothesis(NamedTuple):
    """`score` is the mean log-probability of the tokens and the end, less their penalties. Without `ended`,
    it hit the limit."""

    tokens: list[int]
    score: float
    ended: bool


class _Sentence:
    """One sentence's search: the finished hypotheses, best first, and the beams still open."""

    def __init__(
        self, reader: Reader, beam_size: int, limit: int, slack: float, constraints: Sequence[Constraint]
    ) -> None:
        self._size, self._limit, self._slack = beam_size, limit, slack
        self._end_token, self._constraints = reader.end_token, constraints
        self.finished: list[Hypothesis] = []
        self.beams = [Beam(0, reader.start_token, 0.0, [], ("",) * len(constraints))]

    def extend(self, best: Sequence[Continuation]) -> None:
        """Takes the best continuations. No beams are left once the search is over."""
        length = len(self.beams[0].tokens) + 1
        beams: list[Beam] = []
        ranked = self._penalised(best) if self._constraints else ((*own, ()) for own in best)
        for rank, (total, parent, token, states) in enumerate(ranked):
            if len(beams) == self._size or total == -math.inf:
                break
            tokens = self.beams[parent].tokens
            ended = token == self._end_token
            if not ended and length < self._limit:
                beams.append(Beam(parent, token, total, [*tokens, token], states))
            elif rank < self._size:
                self._finish(Hypothesis(tokens if ended else [*tokens, token], total / length, ended))
        self.beams = self._hopeful(beams, length) if beams else []

    def _finish(self, hypothesis: Hypothesis) -> None:
        self.finished = sorted([*self.finished, hypothesis], key=lambda own: -own.score)[: self._size]

    def _hopeful(self, beams: list[Beam], length: int) -> list[Beam]:
        leading = beams[0].total
        if self.finished:
            if len(self.finished) == self._size and leading / length <= self.finished[-1].score:
                return []
            leading = max(leading, self.finished[0].score * length)
        return [beam for beam in beams if beam.total >= leading - self._slack]

    def _penalised(self, best: Sequence[Continuation]) -> list[tuple[float, int, int, tuple[str, ...]]]:
        """Penalties only lower a total, so no more are asked for once there are free ones for every beam."""
        penalised, free = [], 0
        for total, beam, token in best:
            if free == self._size or total == -math.inf:
                break
            steps = [
                own.step(s, token) for own, s in zip(self._constraints, self.beams[beam].states, strict=True)
            ]
            if (penalty := sum(step[0] for step in steps)) < math.inf:
                penalised.append((total - penalty, beam, token, tuple(step[1] for step in steps)))
            free += not penalty and token != self._end_token
        return sorted(penalised, key=lambda continuation: -continuation[0])[: 2 * self._size]


def beam_search(
    engine: Engine,
    sources: Sequence[Source],
    beam_size: int,
    limits: Sequence[int],
    constraints: Sequence[Sequence[Constraint]] = (),
    slack: float = math.inf,
) -> list[list[Hypothesis]]:
    """Gives each source's hypotheses, best first. `limits` are the most tokens for each, the end included.

    A beam is dropped once its total is more than `slack` below that of its sentence's best.
    """
    sentences = [
        _Sentence(engine.reader, beam_size, limit, slack, own or ())
        for limit, own in zip_longest(limits, constraints)
    ]
    # Twice the beam size, since each beam may spend one continuation on ending.
    count = 2 * beam_size + _SPARE * any(constraints)
    steps = engine.start(sources)
    while beams := {index: own.beams for index, own in enumerate(sentences) if own.beams}:
        for index, best in zip(beams, steps.advance(beams, count), strict=True):
            sentences[index].extend(best)
    return [sentence.finished for sentence in sentences]
