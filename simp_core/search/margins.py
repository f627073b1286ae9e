"""Scores given edits: how much likelier the model finds each than copying the source at that place."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from simp_core.model.network import Model, Source
from simp_core.search.engines import precision_of
from simp_core.search.steps import Target

# The tokens after an edit show whether it fits what follows.
_TOKENS_AFTER = 3
# Rows times steps in one call.
_BATCH_TOKENS = {"cpu": 1536, "cuda": 65536}
# Source tokens in one call of an 8-bit T5, which keeps them in the processor's cache.
_SHARING_TOKENS = 768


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
    widened = [
        source._replace(own_tokens=source.own_tokens.union(source.tokens, *own))
        for source, own in zip(sources, outputs, strict=True)
    ]
    # Made entries are followed step by step, which only whole rows can do.
    if model.backbone.is_in_8_bits and not any(source.made or source.caution for source in sources):
        return list(_sharing_beginnings(model, widened, branches))
    return _in_whole_rows(model, widened, branches)


def _sharing_beginnings(
    model: Model, sources: Sequence[Source], branches: Sequence[list[_Branch]]
) -> Iterator[list[Margin]]:
    from simp_core.search.cpu.run import score_targets

    start = tokens = 0
    for stop, source in enumerate(sources, 1):
        tokens += len(source.tokens)
        if tokens < _SHARING_TOKENS and stop < len(sources):
            continue
        targets = [_targets(sources[index].tokens, branches[index]) for index in range(start, stop)]
        scores = score_targets(model, sources[start:stop], targets)
        for own, found in zip(branches[start:stop], scores, strict=True):
            yield list(map(_margin, own, found[::2], found[1::2]))
        start, tokens = stop, 0


def _targets(source: list[int], branches: list[_Branch]) -> list[Target]:
    """Gives for each branch the copy, and then the branch itself."""
    return [
        Target(tokens[: stop + _TOKENS_AFTER], branch.start)
        for branch in branches
        for tokens, stop in ((source, branch.source_stop), (branch.tokens, branch.stop))
    ]


def _in_whole_rows(
    model: Model, sources: Sequence[Source], branches: Sequence[list[_Branch]]
) -> list[list[Margin]]:
    steps = [max(max(branch.stop, branch.source_stop) for branch in own) + _TOKENS_AFTER for own in branches]
    by_rows: dict[int, list[int]] = {}
    for index in sorted(range(len(sources)), key=lambda index: -steps[index]):
        by_rows.setdefault(1 + len(branches[index]), []).append(index)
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
                    _margin(branch, copy[branch.start :], own[branch.start :])
                    for branch, own in zip(branches[index], edited, strict=True)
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
    with precision_of(model):
        run = model.start(sources)
        run.keep(torch.arange(len(sources), device=model.device).repeat_interleave(len(targets[0])), None)
        scores = run.advance(fed).log_probabilities
    columns = run.shortlist.columns(tokens.view(len(sources), -1)).view_as(tokens)
    taken = scores.gather(2, columns[..., None]).squeeze(2).tolist()
    cut = iter([own[: len(row)] for own, row in zip(taken, rows, strict=True)])
    return [[next(cut) for _ in own] for own in targets]


def _margin(branch: _Branch, copy: list[float], edited: list[float]) -> Margin:
    """Both lists of log-probabilities begin where the branch does."""
    hard, simple = branch.source_stop - branch.start, branch.stop - branch.start
    after = sum(edited[simple:][:_TOKENS_AFTER]) - sum(copy[hard:][:_TOKENS_AFTER])
    return Margin(sum(copy[:hard]), sum(edited[:simple]), after)
