"""T5 for inference. It follows `backbones.t5`, but a row is one real token, and no cache is reordered."""

from collections.abc import Sequence

import numpy as np

from simp_core.io.cache import Arrays
from simp_core.model.backbones.pretrained import T5Shape
from simp_core.search.cpu.kernels import Floats, Halves, Indices, Reach, attend, gate, normalise, store
from simp_core.search.cpu.linear import Linear
from simp_core.search.cpu.packing import matrix_at

# The encoder takes about this many tokens at once, so that they stay in the processor's cache.
_ENCODED_AT_ONCE = 384


class _Sublayer:
    def __init__(self, weights: Arrays, prefix: str, shape: T5Shape) -> None:
        self._norm, self._shape = weights[f"{prefix}.norm.weight"], shape
        self.maps = {
            name: Linear(matrix_at(weights, f"{prefix}.{name}"))
            for name in ("qkv", "q", "kv", "expand", "out")
            if f"{prefix}.{name}.panels" in weights
        }

    def normed(self, x: Floats) -> Floats:
        return normalise(x, self._norm, self._shape.epsilon)

    def heads(self, name: str, x: Floats) -> Floats:
        return self.maps[name](x).reshape(len(x), -1, self._shape.heads, self._shape.head_width)

    def feed_forward(self, x: Floats) -> Floats:
        expanded = self.maps["expand"](self.normed(x))
        return self.maps["out"](gate(expanded) if self._shape.gated else np.maximum(expanded, 0))


class _Stack:
    def __init__(self, weights: Arrays, name: str, shape: T5Shape, *, causal: bool) -> None:
        def sublayers(kind: str) -> list[_Sublayer]:
            layers = shape.decoder_layers if causal else shape.encoder_layers
            return [_Sublayer(weights, f"{name}.{kind}.{layer}", shape) for layer in range(layers)]

        self.attention, self.feed_forward = sublayers("attention"), sublayers("feed_forward")
        self.cross_attention = sublayers("cross_attention") if causal else []
        self._norm, self._shape = weights[f"{name}.norm.weight"], shape
        self.bias = weights[f"{name}.bias"]

    def normed(self, x: Floats) -> Floats:
        return normalise(x, self._norm, self._shape.epsilon)


class Int8T5:
    """`arrays` are a model's packed ones, which it uses without copying. `columns` has the place of each
    token on the shortlist."""

    def __init__(self, shape: T5Shape, arrays: Arrays) -> None:
        self.weights = {name.removeprefix("backbone."): array.view() for name, array in arrays.items()}
        for array in self.weights.values():
            # Numba would compile each kernel again for arrays that are mapped, and so read-only.
            array.flags.writeable = False
        self.shape, self.embedding = shape, self.weights["embedding"]
        self.encoder = _Stack(self.weights, "encoder", shape, causal=False)
        self.decoder = _Stack(self.weights, "decoder", shape, causal=True)
        self.output = Linear(matrix_at(self.weights, "output"))
        self.shortlist: Indices = np.array(arrays.get("shortlist", range(shape.vocabulary)))
        self.columns: dict[int, int] = {token: column for column, token in enumerate(self.shortlist.tolist())}

    def start(
        self, tokens: Indices, lengths: Indices, controls: tuple[Floats, Floats], layer: int
    ) -> "Int8Decoding":
        """Encodes sentences whose tokens lie one after another."""
        x = self.embedding[tokens] + controls[0].repeat(lengths, axis=0)
        shape = len(x), 2, self.shape.heads, self.shape.head_width
        sources = [np.empty(shape, np.uint16) for _ in self.decoder.cross_attention]
        start, size = 0, max(1, _ENCODED_AT_ONCE // int(lengths.max()))
        for first in range(0, len(lengths), size):
            part = slice(start, start := start + lengths[first : first + size].sum())
            encoded = self._encode(x[part], lengths[first : first + size])
            for entries, attention in zip(sources, self.decoder.cross_attention, strict=True):
                store(attention.heads("kv", encoded), entries[part])
        return Int8Decoding(self, sources, lengths, controls[1], layer)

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


class Int8Decoding:
    """Each step appends its keys and values to one store, and a row's `history` lists its slots there."""

    def __init__(
        self, model: Int8T5, sources: list[Halves], lengths: Indices, control: Floats, layer: int
    ) -> None:
        self._model, self._sources, self._layer = model, sources, layer
        self._lengths, self._slots, self._control = lengths, _slots(lengths), control
        self._sentences = np.arange(len(lengths))
        self._history = np.empty((len(lengths), 0), np.int64)
        self._stores, self._used = [source[:0] for source in sources], 0
        self._no_bias = np.zeros((1, model.shape.heads), np.float32)

    def contexts_at(self, sentences: Indices, places: Indices) -> Floats:
        """Gives the context of attending to each of these source tokens alone, [tokens, width]."""
        values = self._sources[self._layer - 1][self._slots[sentences, places], 1]
        out = self._model.decoder.cross_attention[self._layer - 1].maps["out"]
        return out(values.view(np.float16).reshape(len(values), -1).astype(np.float32))

    def feed(self, tokens: Indices) -> tuple[Floats, Floats]:
        """Takes a token for each row, and gives the output and the context, both [rows, width]."""
        new = self._reserve(len(tokens))
        steps = np.full(len(tokens), self._history.shape[1])
        own = Reach(self._history, np.arange(len(tokens)), steps, steps - 1)
        return self._decode(tokens, self._sentences, own, self._stores, new)

    def feed_tree(
        self, tokens: Indices, sentences: Indices, paths: Sequence[list[int]]
    ) -> tuple[Floats, Floats]:
        """Decodes whole outputs that share tokens: each path lists the places of one output's `tokens`."""
        slots = np.zeros((len(paths), max(map(len, paths))), np.int64)
        groups, places = np.empty((2, len(tokens)), np.int64)
        for index, path in enumerate(paths):
            slots[index, : len(path)] = path
            groups[path], places[path] = index, np.arange(len(path))
        # No later step needs a layer's keys and values, so all layers use one store.
        stores = [np.empty((len(tokens), *self._sources[0].shape[1:]), np.uint16)] * len(self._sources)
        return self._decode(tokens, sentences, Reach(slots, groups, places + 1, places), stores, slice(None))

    def _decode(
        self, tokens: Indices, sentences: Indices, own: Reach, stores: list[Halves], new: slice
    ) -> tuple[Floats, Floats]:
        decoder = self._model.decoder
        x = self._model.embedding[tokens] + self._control[sentences]
        across = Reach(self._slots, sentences, self._lengths[sentences], own.places)
        for index, (entries, source) in enumerate(zip(stores, self._sources, strict=True)):
            attention, cross = decoder.attention[index], decoder.cross_attention[index]
            heads = attention.heads("qkv", attention.normed(x))
            store(heads, entries[new])
            x += attention.maps["out"](attend(heads, entries, own, decoder.bias))
            queries = cross.heads("q", cross.normed(x))
            attended = cross.maps["out"](attend(queries, source, across, self._no_bias))
            if index == self._layer - 1:
                context = attended
            x += attended
            x += decoder.feed_forward[index].feed_forward(x)
        return decoder.normed(x) * self._model.shape.output_scale, context

    def keep_rows(self, rows: Indices) -> None:
        self._history, self._sentences = self._history[rows], self._sentences[rows]

    def _reserve(self, rows: int) -> slice:
        start, self._used = self._used, self._used + rows
        if self._used > len(self._stores[0]):
            # Room for outputs as long as the sources. Memory that is never written costs nothing.
            size = 2 * self._used + rows * self._slots.shape[1]
            for index, old in enumerate(self._stores):
                self._stores[index] = np.empty((size, *old.shape[1:]), np.uint16)
                self._stores[index][:start] = old[:start]
        self._history = np.column_stack([self._history, np.arange(start, self._used)])
        return slice(start, self._used)
