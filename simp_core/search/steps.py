"""What the search asks of a model, and how plain torch answers on any device."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import torch

from simp_core.model.network import Model, Source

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


class TorchSteps:
    """Every sentence has the same number of rows. The host waits for the device once a step."""

    def __init__(self, model: Model, sources: Sequence[Source]) -> None:
        self._run, self._device = model.start(sources), model.device
        self._places = {index: index for index in range(len(sources))}
        self._width = 1

    def advance(self, beams: Mapping[int, Sequence[Beam]], count: int) -> list[list[Continuation]]:
        width = max(map(len, beams.values()))
        rows = []
        for index, own in beams.items():
            place = self._places[index]
            rows += [(place, place * self._width + beam.parent, beam.token, beam.total) for beam in own]
            rows += [(*rows[-1][:-1], -math.inf)] * (width - len(own))
        # Float32 holds such integers exactly, so one transfer each way carries everything.
        sent = torch.tensor(rows, dtype=torch.float32).to(self._device, non_blocking=True)
        places, parents, tokens = sent[:, :3].long().T
        some_left = len(beams) < len(self._places)
        if some_left or max(width, self._width) > 1:
            self._run.keep(parents, places[::width] if some_left else None)
        self._places, self._width = {index: place for place, index in enumerate(beams)}, width

        scores = self._run.advance(tokens[:, None]).log_probabilities.view(len(beams), width, -1)
        count = min(count, scores.shape[-1])
        scores, columns = scores.topk(count)
        best, chosen = (scores + sent[:, 3].view(-1, width, 1)).flatten(1).topk(count)
        following = self._run.shortlist.tokens(columns.flatten(1).gather(1, chosen))
        found = torch.stack([best, chosen // count, following], dim=-1).tolist()
        return [[(total, int(beam), int(token)) for total, beam, token in own] for own in found]
