"""The two losses of a batch, each summed, so that workers and parts of a batch can be added up."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from simp_core.model.critic import CriticForm, critic_loss
from simp_core.model.memory.stored import Writes
from simp_core.model.network import Model, Step
from simp_core.model.shortlist import Shortlist
from simp_core.training.examples import Example

_IGNORED = -100


def _follow_targets(model: Model, examples: Sequence[Example]) -> tuple[Step, Tensor, Shortlist]:
    """The model's steps when it is fed the targets, and the targets' columns."""
    targets = model.pad([example.target for example in examples], _IGNORED)
    run = model.start([example.source for example in examples])
    step = run.advance(F.pad(targets[:, :-1].clamp(min=0), (1, 0), value=model.backbone.start_token))
    return step, run.shortlist.columns(targets).masked_fill(targets == _IGNORED, _IGNORED), run.shortlist


def likelihood(model: Model, examples: Sequence[Example], smoothing: float = 0) -> tuple[Tensor, Writes]:
    """The negative log-likelihood, and what the batch writes to the memory.

    The share `smoothing` of each target is spread evenly over the sentence's shortlist (Szegedy et al. 2016).
    """
    step, columns, _ = _follow_targets(model, examples)
    places = [(row, *write) for row, example in enumerate(examples) for write in example.writes]
    rows, positions, slots = torch.tensor(places, dtype=torch.long, device=model.device).view(-1, 3).T
    written = (part[rows, positions].detach().float() for part in (step.query, step.combined))
    loss = F.nll_loss(step.log_probabilities.flatten(0, 1), columns.flatten(), reduction="sum")
    if smoothing:
        loss = (1 - smoothing) * loss + smoothing * _even_loss(step.log_probabilities, columns)
    return loss, Writes(slots, *written)


def _even_loss(log_probabilities: Tensor, columns: Tensor) -> Tensor:
    """The loss against an even target. The columns that only pad a sentence's shortlist are left out."""
    listed = log_probabilities[:, :1] != -math.inf
    means = log_probabilities.where(listed, 0).sum(-1) / listed.sum(-1)
    return -means[columns != _IGNORED].sum()


def criticism(model: Model, examples: Sequence[Example], form: CriticForm) -> Tensor:
    """Each example must have a site."""
    step, columns, shortlist = _follow_targets(model, examples)
    hard = shortlist.columns(model.pad([[site.hard for site in example.sites] for example in examples], 0))
    losses = [
        weight * critic_loss(step.log_probabilities[row, start:stop], columns[row, start:stop], column, form)
        for row, (example, hard_columns) in enumerate(zip(examples, hard.tolist(), strict=True))
        for (start, stop, _, weight), column in zip(example.sites, hard_columns, strict=False)
    ]
    return torch.stack(losses).sum()
