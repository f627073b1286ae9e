"""The critic loss (DCSS; equation 4 of Zhao et al. 2018)."""

from typing import Literal, NamedTuple

import torch
from torch import Tensor

CriticForm = Literal["bounded", "paper"]


class Site(NamedTuple):
    """A target applies a rule. Its simple side first differs from the hard side at `start`, where the hard
    side has the token `hard`, and it ends before `stop`."""

    start: int
    stop: int
    hard: int
    weight: float


def critic_loss(log_probabilities: Tensor, targets: Tensor, hard: int, form: CriticForm) -> Tensor:
    """For one site: [tokens, columns] and the columns [tokens] of the simple side, and the hard column.

    Where the best guess is the hard word, the whole simple side is raised. Where it is the simple word, the
    hard one is lowered: by log p in the paper, which has no lower bound, or by -log(1 - p).
    """
    guess, log_hard = log_probabilities[0].argmax(), log_probabilities[0, hard]
    raising = -log_probabilities.gather(1, targets[:, None]).sum()
    lowering = log_hard if form == "paper" else -torch.log1p(-log_hard.exp().clamp(max=0.5))
    return torch.where(guess == hard, raising, lowering * (guess == targets[0]))
