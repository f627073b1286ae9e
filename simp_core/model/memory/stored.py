"""The rule memory (DMASS; Zhao et al. 2018): a key and a value for each token of each rule's simple side."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

NO_SLOT = -1


class StoredEntries(NamedTuple):
    """What a batch may read: keys and values [sentences, slots, width], and which are real."""

    keys: Tensor
    values: Tensor
    usable: Tensor

    def select(self, sentences: Tensor) -> "StoredEntries":
        return StoredEntries(*(part[sentences] for part in self))


class Writes(NamedTuple):
    """Where rules were applied: slots [writes], with the query and the combined vector [writes, width]."""

    slots: Tensor
    queries: Tensor
    values: Tensor

    @classmethod
    def none(cls, width: int, device: torch.device) -> "Writes":
        nothing = torch.zeros(0, width, device=device)
        return cls(torch.zeros(0, dtype=torch.long, device=device), nothing, nothing)


class RuleMemory(nn.Module):
    """Keys and values are buffers, filled by `write`. Only how they are read is trained by gradient."""

    keys: Tensor
    values: Tensor
    filled: Tensor

    def __init__(self, slots: int, width: int) -> None:
        super().__init__()
        self.register_buffer("keys", torch.zeros(slots, width))
        self.register_buffer("values", torch.zeros(slots, width))
        self.register_buffer("filled", torch.zeros(slots, dtype=torch.bool))
        self.log_sharpness = nn.Parameter(torch.full((), math.log(10.0)))
        self.null_score = nn.Parameter(torch.full((), 0.5))
        self.mix = nn.Parameter(torch.zeros(width, width))

    def look_up(self, slots: Tensor) -> StoredEntries:
        """`slots` is [sentences, slots], padded with NO_SLOT."""
        index = slots.clamp(min=0)
        return StoredEntries(self.keys[index], self.values[index], self.filled[index] & (slots != NO_SLOT))

    @staticmethod
    def query(context: Tensor) -> Tensor:
        # A pretrained model's contexts have norms in the hundreds, which would saturate the softmax.
        return F.normalize(context, dim=-1)

    def read(self, query: Tensor, entries: StoredEntries) -> Tensor:
        """Equations 5 and 6, with a null slot whose value is zero. [sentences, steps, width] in and out."""
        scores = (query @ entries.keys.transpose(1, 2)).masked_fill(~entries.usable[:, None], -1e4)
        scores = torch.cat([self.null_score.expand(*scores.shape[:2], 1), scores], dim=-1)
        return (scores * self.log_sharpness.exp()).softmax(-1)[..., 1:] @ entries.values

    def combine(self, output: Tensor, read: Tensor) -> Tensor:
        """The linear map [I, mix] of both vectors. `mix` starts at zero, so a decoder loses nothing."""
        return output + F.linear(read, self.mix)

    @torch.no_grad()
    def write(self, writes: Writes, sum_over_workers: Callable[[Tensor], Tensor] = lambda x: x) -> None:
        """Averages all workers' writes to a slot, then stores that, or its mean with what the slot held."""
        counts = sum_over_workers(torch.bincount(writes.slots, minlength=len(self.filled)))
        slots = counts.nonzero().squeeze(1)
        if not len(slots):
            return
        new = torch.cat([writes.queries, writes.values], dim=1)
        sums = new.new_zeros(len(slots), new.shape[1]).index_add_(
            0, torch.searchsorted(slots, writes.slots), new
        )
        means = sum_over_workers(sums) / counts[slots, None]
        for store, mean in zip((self.keys, self.values), means.chunk(2, dim=1), strict=True):
            store[slots] = torch.where(self.filled[slots, None], (store[slots] + mean) / 2, mean)
        self.filled[slots] = True
