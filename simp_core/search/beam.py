"""Batched beam search. Every decision is made per sentence, so batch mates cannot change an output."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple, Protocol

import torch
from torch import Tensor

from simp_core.model.network import Model, Source
from simp_core.model.shortlist import Shortlist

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


class _Extension(NamedTuple):
    """A row of the batch with one more token. `total` sums the log-probabilities."""

    row: int
    tokens: list[int]
    total: float
    states: tuple[str, ...]


class _Sentence:
    """One sentence's search: the finished hypotheses, best first, and the beams still open."""

    def __init__(self, beam_size: int, limit: int, end_token: int, constraints: Sequence[Constraint]) -> None:
        self._size, self._limit, self._end_token, self._constraints = beam_size, limit, end_token, constraints
        self.finished: list[Hypothesis] = []
        self.beams = [_Extension(0, [], 0.0, ("",) * len(constraints))]

    def extend(self, first_row: int, best: Sequence[tuple[float, int, int]]) -> None:
        """Takes the best continuations as (total, beam, token). No beams are left once the search is over."""
        length = len(self.beams[0].tokens) + 1
        beams = []
        for rank, (total, beam, token, states) in enumerate(self._penalised(best)):
            tokens = self.beams[beam].tokens
            ended = token == self._end_token
            if not ended and length < self._limit:
                beams.append(_Extension(first_row + beam, [*tokens, token], total, states))
            elif rank < self._size:
                self.finished.append(Hypothesis(tokens if ended else [*tokens, token], total / length, ended))
        self.finished = sorted(self.finished, key=lambda hypothesis: -hypothesis.score)[: self._size]
        worst = self.finished[-1].score if len(self.finished) == self._size else -math.inf
        if not beams or beams[0].total / length <= worst:
            self.beams = []
            return
        # Every sentence needs the same number of rows, so dead ones fill up.
        self.beams = [*beams, *[beams[0]._replace(total=-math.inf)] * self._size][: self._size]

    def _penalised(
        self, best: Sequence[tuple[float, int, int]]
    ) -> list[tuple[float, int, int, tuple[str, ...]]]:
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


@torch.inference_mode()
def beam_search(
    model: Model,
    sources: Sequence[Source],
    beam_size: int,
    limits: Sequence[int],
    constraints: Sequence[Sequence[Constraint]] = (),
) -> list[list[Hypothesis]]:
    """Each source's hypotheses, best first. `limits` are the most tokens for each, the end included."""
    sentences = [
        _Sentence(beam_size, limit, model.backbone.end_token, own or ())
        for limit, own in zip_longest(limits, constraints)
    ]
    # Twice the beam size, since each beam may spend one continuation on ending.
    count = 2 * beam_size + _SPARE * any(constraints)
    run = model.start(sources)
    active = sentences
    tokens = [model.backbone.start_token] * len(sources)
    while True:
        scores = run.advance(torch.tensor(tokens, device=model.device)[:, None]).log_probabilities
        totals = scores.new_tensor([[beam.total for beam in sentence.beams] for sentence in active])
        best = _best_continuations(run.shortlist, scores, totals, min(count, scores.shape[-1]))
        for index, sentence in enumerate(active):
            sentence.extend(index * totals.shape[1], best[index])

        remaining = [index for index, sentence in enumerate(active) if sentence.beams]
        if not remaining:
            return [sentence.finished for sentence in sentences]
        dropped = len(remaining) < len(active)
        active = [active[index] for index in remaining]
        beams = [beam for sentence in active for beam in sentence.beams]
        tokens = [beam.tokens[-1] for beam in beams]
        if dropped or beam_size > 1:
            rows = torch.tensor([beam.row for beam in beams], device=model.device)
            run.keep(rows, rows.new_tensor(remaining) if dropped else None)


def _best_continuations(
    shortlist: Shortlist, scores: Tensor, totals: Tensor, count: int
) -> list[list[tuple[float, int, int]]]:
    """Scores [rows, 1, columns], totals [sentences, beams] -> each sentence's best (total, beam, token)."""
    scores, columns = scores.view(*totals.shape, -1).topk(count)
    best, places = (scores + totals[..., None]).flatten(1).topk(count)
    tokens = shortlist.tokens(columns.flatten(1).gather(1, places))
    parts = best.tolist(), (places // count).tolist(), tokens.tolist()
    return [list(zip(*sentence, strict=True)) for sentence in zip(*parts, strict=True)]
