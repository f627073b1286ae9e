"""Scores given edits: how much likelier the model finds each than copying the source at that place."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch

from simp_core.model.network import Model, Source
from simp_core.search.engines import precision_of

# The tokens after an edit show whether it fits what follows.
_TOKENS_AFTER = 3
# Rows times steps in one call.
_BATCH_TOKENS = {"cpu": 1536, "cuda": 65536}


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
    model: Model, sources: Sequence[Source], outputs: Sequence[Sequence[list[int]]]
) -> list[list[Margin]]:
    """Gives a margin for each of each source's outputs, which have one edit each and end in the end token.

    A source is encoded once. Its copy and its outputs are fed in one call, and only as far as they matter.
    """
    branches = [
        [_branch(source.tokens, output) for output in own]
        for source, own in zip(sources, outputs, strict=True)
    ]
    steps = [max(max(branch.stop, branch.source_stop) for branch in own) + _TOKENS_AFTER for own in branches]
    by_rows: defaultdict[int, list[int]] = defaultdict(list)
    for index in sorted(range(len(sources)), key=lambda index: -steps[index]):
        by_rows[1 + len(branches[index])].append(index)
    margins: list[list[Margin]] = [[] for _ in sources]
    for rows, indices in by_rows.items():
        while indices:
            length = steps[indices[0]]
            size = max(1, _BATCH_TOKENS[model.device.type] // (rows * length))
            batch, indices = indices[:size], indices[size:]
            targets = [[sources[i].tokens, *(branch.tokens for branch in branches[i])] for i in batch]
            scores = _log_probabilities(model, [sources[i] for i in batch], targets, length)
            for index, (copy, *edited) in zip(batch, scores, strict=True):
                margins[index] = [
                    _margin(b, copy, own) for b, own in zip(branches[index], edited, strict=True)
                ]
    return margins


def _branch(source: list[int], output: list[int]) -> _Branch:
    shortest = min(len(source), len(output))
    start = next((i for i in range(shortest) if source[i] != output[i]), shortest)
    shared_end = next(
        (i for i in range(shortest - start) if source[-1 - i] != output[-1 - i]), shortest - start
    )
    return _Branch(output, start, len(output) - shared_end, len(source) - shared_end)


@torch.inference_mode()
def _log_probabilities(
    model: Model, sources: Sequence[Source], targets: Sequence[Sequence[list[int]]], length: int
) -> list[list[list[float]]]:
    """Gives the log-probability of each target's first `length` tokens: [sentences][targets][tokens]."""
    rows = [target[:length] for own in targets for target in own]
    tokens = model.pad(rows, model.backbone.end_token)
    fed = torch.nn.functional.pad(tokens[:, :-1], (1, 0), value=model.backbone.start_token)
    widened = [
        source._replace(own_tokens=source.own_tokens.union(*own))
        for source, own in zip(sources, targets, strict=True)
    ]
    with precision_of(model):
        run = model.start(widened)
        run.keep(torch.arange(len(sources), device=model.device).repeat_interleave(len(targets[0])), None)
        scores = run.advance(fed).log_probabilities
    columns = run.shortlist.columns(tokens.view(len(sources), -1)).view_as(tokens)
    taken = scores.gather(2, columns[..., None]).squeeze(2).tolist()
    cut = iter([own[: len(row)] for own, row in zip(taken, rows, strict=True)])
    return [[next(cut) for _ in own] for own in targets]


def _margin(branch: _Branch, copy: list[float], edited: list[float]) -> Margin:
    after = sum(edited[branch.stop :][:_TOKENS_AFTER]) - sum(copy[branch.source_stop :][:_TOKENS_AFTER])
    return Margin(
        sum(copy[branch.start : branch.source_stop]), sum(edited[branch.start : branch.stop]), after
    )
