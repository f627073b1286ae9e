"""Reads the entries that were made on demand, at every step of a batch."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from simp_core.model.memory.entries import FIRED, LEAST_LOG_PROBABILITY, SUITS, UNUSABLE, MadeEntry
from simp_core.model.shortlist import Shortlist


class MadeEntries:
    """A batch's entries, [sentences, entries], and each row's scores at its last step."""

    def __init__(
        self,
        entries: Sequence[Sequence[MadeEntry]],
        source: Tensor,
        contexts: Tensor,
        scoring: Tensor,
        shortlist: Shortlist,
    ) -> None:
        most = max(map(len, entries))
        padded = [[*row, *[MadeEntry(0, 0, True, 0.0)] * (most - len(row))] for row in entries]
        places, self._tokens, self._first, self._weights = (
            torch.tensor([[entry[field] for entry in row] for row in padded], device=source.device)
            for field in range(len(MadeEntry._fields))
        )
        self._simple, self._hard = map(shortlist.columns, (self._tokens, source.gather(1, places)))
        self._keys = F.normalize(contexts[torch.arange(len(places))[:, None], places], dim=-1)
        self._places, self._scoring = places, scoring
        self._done = torch.zeros_like(self._first)
        self._last = torch.full(places.shape, UNUSABLE, device=source.device)

    def read(self, fed: Tensor, query: Tensor, log_probabilities: Tensor) -> Tensor:
        """Mixes the entries' tokens into [sentences, beams * steps, columns], by the softmax of their scores
        beside a null entry. `fed` are the tokens [rows, steps] that led to these steps."""
        simple, hard = (part[:, None].expand(-1, query.shape[1], -1) for part in (self._simple, self._hard))
        likely = [
            log_probabilities.gather(2, part).clamp(LEAST_LOG_PROBABILITY, most)
            for part, most in ((hard, 0.0), (simple, SUITS))
        ]
        weights = self._weights[:, None]
        parts = [1, query @ self._keys.transpose(1, 2), *likely, weights.clamp(min=1e-4).log()]
        opening = sum(factor * part for factor, part in zip(self._scoring[:-1], parts, strict=True))
        scores = self._follow(fed, torch.where(weights > 0, opening, UNUSABLE))
        shares = F.pad(scores, (1, 0)).log_softmax(-1)
        # All columns shrink by the null entry's share, and only the entries' own need more work.
        rest = log_probabilities + shares[..., :1]
        before, same = rest.gather(2, simple), self._simple[:, :, None] == self._simple[:, None]
        added = (shares[..., None, 1:].exp() * same[:, None]).sum(-1).clamp(min=1e-30).log()
        gains = (torch.logaddexp(before, added) - before) / same.sum(1)[:, None]
        return rest.scatter_add(2, simple, gains)

    def _follow(self, fed: Tensor, opening: Tensor) -> Tensor:
        """A rule's later entry inherits the score of the one before, if that one's token was just written.
        A place where a rule was applied takes no other."""
        beams = len(fed) // len(self._tokens)
        own, first, places = (
            p.repeat_interleave(beams, 0) for p in (self._tokens, self._first, self._places)
        )
        same_place = places[:, :, None] == places[:, None]
        steps = []
        for token, scores in zip(fed.T, opening.reshape(*fed.shape, -1).unbind(1), strict=True):
            taken = self._last.masked_fill(own != token[:, None], UNUSABLE)
            self._done = self._done | (same_place & (taken > FIRED)[:, None]).any(-1)
            following = taken.roll(1, dims=1) + self._scoring[-1]
            self._last = torch.where(first, scores.masked_fill(self._done, UNUSABLE), following)
            steps.append(self._last)
        return torch.stack(steps, dim=1).view_as(opening)

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        self._last, self._done = self._last[rows], self._done[rows]
        if sentences is not None:
            self._tokens, self._hard = self._tokens[sentences], self._hard[sentences]
            self._simple = self._simple[sentences]
            self._places, self._first = self._places[sentences], self._first[sentences]
            self._weights, self._keys = self._weights[sentences], self._keys[sentences]
