"""Multi-head attention and its key-value cache, for both kinds of Transformer."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor


def attend(query: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
    """[batch, heads, steps, head width] -> [batch, steps, heads * head width]. Scores are not scaled."""
    weights = (query @ keys.transpose(-1, -2) + bias).softmax(-1)
    return (weights @ values).transpose(1, 2).flatten(2)


def split_heads(x: Tensor, parts: int, heads: int) -> Tensor:
    """[batch, steps, parts * heads * head width] -> [parts, batch, heads, steps, head width]"""
    return x.view(*x.shape[:2], parts, heads, -1).permute(2, 0, 3, 1, 4)


def padding_bias(mask: Tensor) -> Tensor:
    """[sentences, tokens] -> [sentences, 1, 1, tokens], to add to attention scores."""
    return torch.where(mask, 0.0, -math.inf)[:, None, None]


class Cache:
    """One layer's keys and values so far, [2, rows, heads, steps, head width], with room to append."""

    def __init__(self) -> None:
        self._store = torch.empty(0)
        self._length = 0

    def append(self, new: Tensor) -> Tensor:
        start, self._length = self._length, self._length + new.shape[3]
        if start == 0:
            self._store = new
            return new
        if self._length > self._store.shape[3]:
            self._store = F.pad(self._store, (0, 0, 0, max(new.shape[3], 8)))
        self._store[:, :, :, start : self._length] = new
        return self._store[:, :, :, : self._length]

    def step_back(self, steps: int) -> None:
        self._length -= steps

    def keep(self, rows: Tensor) -> None:
        if self._length:
            self._store = self._store.index_select(1, rows)


class CachedDecoding:
    """What a Transformer's decoder holds for a batch: each layer's `sources` to attend to, and its cache."""

    def __init__(self, encoded: Tensor, sources: list[Tensor], padding: Tensor, control: Tensor) -> None:
        self.encoded = encoded
        self._sources, self._padding, self._control = sources, padding, control
        self._caches = [Cache() for _ in sources]
        self._length = 0

    def step_back(self, steps: int) -> None:
        self._length -= steps
        for cache in self._caches:
            cache.step_back(steps)

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        for cache in self._caches:
            cache.keep(rows)
        if sentences is not None:
            self._sources = [source.index_select(1, sentences) for source in self._sources]
            self._padding, self._control = self._padding[sentences], self._control[sentences]
