"""Batched beam search. Every decision is made per sentence, so batch mates cannot change an output."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from simp_core.model.network import Model, Source
from simp_core.model.shortlist import Shortlist


class Hypothesis(NamedTuple):
    """`score` is the mean log-probability of the tokens and the end. Without `ended`, it hit the limit."""

    tokens: list[int]
    score: float
    ended: bool


class _Extension(NamedTuple):
    """A row of the batch with one more token. `total` sums the log-probabilities."""

    row: int
    tokens: list[int]
    total: float


class _Sentence:
    """One sentence's search: the finished hypotheses, best first, and the beams still open."""

    def __init__(self, beam_size: int, limit: int, end_token: int) -> None:
        self._size, self._limit, self._end_token = beam_size, limit, end_token
        self.finished: list[Hypothesis] = []
        self.beams = [_Extension(0, [], 0.0)]

    def extend(self, first_row: int, best: Sequence[tuple[float, int, int]]) -> None:
        """Takes the best continuations as (total, beam, token). No beams are left once the search is over."""
        length = len(self.beams[0].tokens) + 1
        beams = []
        for rank, (total, beam, token) in enumerate(best):
            tokens = self.beams[beam].tokens
            ended = token == self._end_token
            if not ended and length < self._limit:
                beams.append(_Extension(first_row + beam, [*tokens, token], total))
            elif rank < self._size:
                self.finished.append(Hypothesis(tokens if ended else [*tokens, token], total / length, ended))
        self.finished = sorted(self.finished, key=lambda hypothesis: -hypothesis.score)[: self._size]
        worst = self.finished[-1].score if len(self.finished) == self._size else -math.inf
        self.beams = beams[: self._size] if beams and beams[0].total / length > worst else []


@torch.inference_mode()
def beam_search(
    model: Model, sources: Sequence[Source], beam_size: int, limits: Sequence[int]
) -> list[list[Hypothesis]]:
    """Each source's hypotheses, best first. `limits` are the most tokens for each, the end included."""
    sentences = [_Sentence(beam_size, limit, model.backbone.end_token) for limit in limits]
    run = model.start(sources)
    active = sentences
    tokens = [model.backbone.start_token] * len(sources)
    while True:
        scores = run.advance(torch.tensor(tokens, device=model.device)[:, None]).log_probabilities
        totals = scores.new_tensor([[beam.total for beam in sentence.beams] for sentence in active])
        # Twice the beam size, since each beam may spend one continuation on ending.
        best = _best_continuations(run.shortlist, scores, totals, 2 * beam_size)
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
