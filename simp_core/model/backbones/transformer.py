"""The Transformer of Zhao et al. 2018: pre-norm layers and sinusoidal positions, trained from scratch."""

import math

import torch
from torch import Tensor, nn

from simp_core.model.backbones.attention import Cache, CachedDecoding, attend, padding_bias, split_heads
from simp_core.model.backbones.base import Decoded, Decoding
from simp_core.model.backbones.scratch import ScratchBackbone
from simp_core.model.description import TransformerSettings


def _linear(inputs: int, outputs: int) -> nn.Linear:
    linear = nn.Linear(inputs, outputs)
    nn.init.xavier_uniform_(linear.weight)
    nn.init.zeros_(linear.bias)
    return linear


class Attention(nn.Module):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        self.heads, self.scale = settings.heads, (settings.width // settings.heads) ** -0.5
        self.q = _linear(settings.width, settings.width)
        self.kv = _linear(settings.width, 2 * settings.width)
        self.out = _linear(settings.width, settings.width)

    def entries(self, x: Tensor) -> Tensor:
        return split_heads(self.kv(x), 2, self.heads).contiguous()

    def forward(self, x: Tensor, entries: Tensor, bias: Tensor) -> Tensor:
        # A sentence's beams attend to its source as one longer query.
        grouped = x.reshape(entries.shape[1], -1, x.shape[-1])
        query = split_heads(self.q(grouped) * self.scale, 1, self.heads).squeeze(0)
        output: Tensor = self.out(attend(query, entries[0], entries[1], bias))
        return output.view_as(x)


class Layer(nn.Module):
    def __init__(self, settings: TransformerSettings, *, decoder: bool) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(settings.width) for _ in range(2 + decoder))
        self.attention = Attention(settings)
        if decoder:
            self.cross_attention = Attention(settings)
        self.feed_forward = nn.Sequential(
            _linear(settings.width, settings.hidden), nn.ReLU(), _linear(settings.hidden, settings.width)
        )
        self.dropout = nn.Dropout(settings.dropout)

    def attend_to_itself(self, x: Tensor, bias: Tensor, cache: Cache | None = None) -> Tensor:
        """Equations 1 and 2."""
        normed = self.norms[0](x)
        entries = self.attention.entries(normed)
        change: Tensor = self.dropout(
            self.attention(normed, cache.append(entries) if cache else entries, bias)
        )
        return x + change

    def context(self, x: Tensor, source: Tensor, padding: Tensor) -> Tensor:
        """Equation 3."""
        context: Tensor = self.cross_attention(self.norms[2](x), source, padding)
        return context

    def transform(self, x: Tensor) -> Tensor:
        change: Tensor = self.dropout(self.feed_forward(self.norms[1](x)))
        return x + change


class Transformer(ScratchBackbone):
    def __init__(self, settings: TransformerSettings, vocabulary: int) -> None:
        super().__init__(settings, vocabulary)
        self.encoder = [Layer(settings, decoder=False) for _ in range(settings.layers)]
        self.decoder = [Layer(settings, decoder=True) for _ in range(settings.layers)]
        self.layers = nn.ModuleList([*self.encoder, *self.decoder])
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(self.width), nn.LayerNorm(self.width)

    def inputs(self, tokens: Tensor, control: Tensor, start: int) -> Tensor:
        places = torch.arange(start, start + tokens.shape[1], device=tokens.device)
        rates = 10_000 ** -(torch.arange(0, self.width, 2, device=tokens.device) / self.width)
        angles = places[:, None] * rates
        return self.embed(tokens, control, torch.cat([angles.sin(), angles.cos()], dim=1)[:, : self.width])

    def encode(self, source: Tensor, mask: Tensor, controls: tuple[Tensor, Tensor], layer: int) -> Decoding:
        x, padding = self.inputs(source, controls[0], 0), padding_bias(mask)
        for block in self.encoder:
            x = block.transform(block.attend_to_itself(x, padding))
        return TransformerDecoding(self, self.encoder_norm(x), padding, controls[1], layer)


class TransformerDecoding(CachedDecoding):
    def __init__(
        self, model: Transformer, encoded: Tensor, padding: Tensor, control: Tensor, layer: int
    ) -> None:
        self._model, self._layer = model, layer
        sources = [block.cross_attention.entries(encoded) for block in model.decoder]
        super().__init__(encoded, sources, padding, control)

    def token_contexts(self) -> Tensor:
        values = self._sources[self._layer - 1][1].transpose(1, 2).flatten(2)
        contexts: Tensor = self._model.decoder[self._layer - 1].cross_attention.out(values)
        return contexts

    def advance(self, tokens: Tensor) -> Decoded:
        start, self._length = self._length, self._length + tokens.shape[1]
        x = self._model.inputs(tokens, self._control, start)
        future = torch.full((tokens.shape[1], self._length), -math.inf, device=x.device).triu(start + 1)
        contexts = []
        for block, source, cache in zip(self._model.decoder, self._sources, self._caches, strict=True):
            x = block.attend_to_itself(x, future, cache)
            contexts.append(block.context(x, source, self._padding))
            x = block.transform(x + block.dropout(contexts[-1]))
        return Decoded(self._model.decoder_norm(x), contexts[self._layer - 1])
