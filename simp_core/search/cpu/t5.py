"""T5 for inference. It follows `model.t5`, but a row is one real token, and no cache is ever reordered."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from simp_core.model.backbones import t5
from simp_core.model.backbones.base import Backbone, Decoded, Decoding
from simp_core.search.cpu.instructions import SUPPORTED
from simp_core.search.cpu.kernels import Floats, Halves, Indices, Reach, attend, gate, normalise, store
from simp_core.search.cpu.linear import Linear

# The encoder takes about this many tokens at once, so that they stay in the processor's cache.
_ENCODED_AT_ONCE = 384


def tuned(backbone: t5.T5) -> Backbone:
    """The backbone itself, unless this CPU can run it in 8 bits."""
    shape = backbone.shape
    fits = not any(size % 8 for size in (shape.width, shape.inner_width, shape.head_width))
    return Int8T5(backbone) if SUPPORTED and fits else backbone


class _Sublayer:
    def __init__(self, plain: nn.Module, shape: t5.T5Shape) -> None:
        weights = plain.state_dict()
        self._norm, self._shape = weights.pop("norm.weight").numpy(), shape
        self.maps = {name.removesuffix(".weight"): Linear(weight) for name, weight in weights.items()}

    def normed(self, x: Floats) -> Floats:
        return normalise(x, self._norm, self._shape.epsilon)

    def heads(self, name: str, x: Floats) -> Floats:
        return self.maps[name](x).reshape(len(x), -1, self._shape.heads, self._shape.head_width)

    def feed_forward(self, x: Floats) -> Floats:
        expanded = self.maps["expand"](self.normed(x))
        return self.maps["out"](gate(expanded) if self._shape.gated else np.maximum(expanded, 0))


class _Stack:
    def __init__(self, plain: t5.Stack) -> None:
        shape = self._shape = plain.shape
        self.attention, self.cross_attention, self.feed_forward = (
            [_Sublayer(part, shape) for part in parts]
            for parts in (plain.attention, plain.cross_attention, plain.feed_forward)
        )
        self._norm, far = plain.norm.weight.numpy(), shape.max_distance
        self.bias = plain.position_bias(far, 2 * far + 1)[:, 0].T.contiguous().numpy()

    def normed(self, x: Floats) -> Floats:
        return normalise(x, self._norm, self._shape.epsilon)


class Int8T5(Backbone):
    def __init__(self, plain: t5.T5) -> None:
        super().__init__()
        self.shape, self.projection, self.embedding = plain.shape, plain.projection, plain.embedding.numpy()
        self.width, self.start_token, self.end_token = plain.width, plain.start_token, plain.end_token
        self.encoder, self.decoder = _Stack(plain.encoder), _Stack(plain.decoder)
        self._output: Linear | None = None

    def output_layer(self, tokens: Tensor | None) -> Callable[[Tensor], Tensor]:
        """A model asks for the same tokens every time."""
        linear = self._output = self._output or Linear(self.output_rows(tokens))
        return lambda x: torch.from_numpy(linear(x.flatten(0, 1).numpy())).unflatten(0, x.shape[:2])

    def encode(self, source: Tensor, mask: Tensor, controls: tuple[Tensor, Tensor], layer: int) -> Decoding:
        lengths = mask.sum(1).numpy()
        x = self.embedding[source[mask].numpy()] + controls[0].numpy().repeat(lengths, axis=0)
        shape = len(x), 2, self.shape.heads, self.shape.head_width
        sources = [np.empty(shape, np.uint16) for _ in self.decoder.cross_attention]
        start, size = 0, max(1, _ENCODED_AT_ONCE // mask.shape[1])
        for first in range(0, len(lengths), size):
            part = slice(start, start := start + lengths[first : first + size].sum())
            encoded = self._encode(x[part], lengths[first : first + size])
            for entries, attention in zip(sources, self.decoder.cross_attention, strict=True):
                store(attention.heads("kv", encoded), entries[part])
        return _Decoding(self, sources, lengths, controls[1].numpy(), layer)

    def _encode(self, x: Floats, lengths: Indices) -> Floats:
        slots, sentences = _slots(lengths), np.arange(len(lengths)).repeat(lengths)
        reach = Reach(slots, sentences, lengths[sentences], np.arange(len(x)) - slots[sentences, 0])
        entries = np.empty((len(x), 2, self.shape.heads, self.shape.head_width), np.uint16)
        for attention, other in zip(self.encoder.attention, self.encoder.feed_forward, strict=True):
            heads = attention.heads("qkv", attention.normed(x))
            store(heads, entries)
            x += attention.maps["out"](attend(heads, entries, reach, self.encoder.bias))
            x += other.feed_forward(x)
        return self.encoder.normed(x)


def _slots(lengths: Indices) -> Indices:
    """Where each sentence's tokens lie, [sentences, longest]. Its last one fills up its row."""
    lengths = lengths[:, None]
    slots: Indices = lengths.cumsum(0) - lengths + np.minimum(np.arange(lengths.max()), lengths - 1)
    return slots


class _Decoding:
    """Each step appends its keys and values to one store, and a row's `history` lists its slots there."""

    encoded = torch.empty(0)  # Only a backbone that copies needs it.

    def __init__(
        self, model: Int8T5, sources: list[Halves], lengths: Indices, control: Floats, layer: int
    ) -> None:
        self._model, self._sources, self._layer = model, sources, layer
        self._lengths, self._slots, self._control = lengths, _slots(lengths), control
        self._sentences = np.arange(len(lengths))
        self._history = np.empty((len(lengths), 0), np.int64)
        self._stores, self._used = [source[:0] for source in sources], 0
        self._no_bias = np.zeros((1, model.shape.heads), np.float32)

    def token_contexts(self) -> Tensor:
        values = torch.from_numpy(self._sources[self._layer - 1].view(np.float16))[:, 1].flatten(1).float()
        out = self._model.decoder.cross_attention[self._layer - 1].maps["out"]
        return torch.from_numpy(out(values.numpy())[self._slots])

    def advance(self, tokens: Tensor) -> Decoded:
        """Takes [rows, steps]. Inside, each token is a row of its own."""
        decoder, (rows, count) = self._model.decoder, tokens.shape
        new = self._reserve(rows, count)
        sentences = self._sentences.repeat(count)
        x = self._model.embedding[tokens.numpy().ravel()] + self._control[sentences]
        steps = np.tile(np.arange(1 - count, 1) + self._history.shape[1], rows)
        own = Reach(self._history, np.arange(rows).repeat(count), steps, steps - 1)
        across = Reach(self._slots, sentences, self._lengths[sentences], steps)
        contexts = []
        for index, (entries, source) in enumerate(zip(self._stores, self._sources, strict=True)):
            attention, cross = decoder.attention[index], decoder.cross_attention[index]
            heads = attention.heads("qkv", attention.normed(x))
            store(heads, entries[new])
            x += attention.maps["out"](attend(heads, entries, own, decoder.bias))
            queries = cross.heads("q", cross.normed(x))
            contexts.append(cross.maps["out"](attend(queries, source, across, self._no_bias)))
            x += contexts[-1]
            x += decoder.feed_forward[index].feed_forward(x)
        parts = decoder.normed(x) * self._model.shape.output_scale, contexts[self._layer - 1]
        return Decoded(*(torch.from_numpy(part).view(rows, count, -1) for part in parts))

    def step_back(self, steps: int) -> None:
        self._history = np.ascontiguousarray(self._history[:, : self._history.shape[1] - steps])

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        self._history, self._sentences = self._history[rows.numpy()], self._sentences[rows.numpy()]

    def _reserve(self, rows: int, count: int) -> slice:
        start, self._used = self._used, self._used + rows * count
        if self._used > len(self._stores[0]):
            # Room for outputs as long as the sources. Memory that is never written costs nothing.
            size = 2 * self._used + rows * self._slots.shape[1]
            for index, old in enumerate(self._stores):
                self._stores[index] = np.empty((size, *old.shape[1:]), np.uint16)
                self._stores[index][:start] = old[:start]
        self._history = np.hstack([self._history, np.arange(start, self._used).reshape(rows, count)])
        return slice(start, self._used)
