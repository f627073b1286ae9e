"""The T5 encoder-decoder (Raffel et al. 2020), with fused projections and a key-value cache."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from simp_core.model.backbones.adapters import AdaptedLinear
from simp_core.model.backbones.attention import Cache, CachedDecoding, attend, padding_bias, split_heads
from simp_core.model.backbones.base import Backbone, Decoded, Decoding
from simp_core.model.backbones.pretrained import T5Shape


def _frozen(*size: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(size), requires_grad=False)


class Norm(nn.Module):
    def __init__(self, shape: T5Shape) -> None:
        super().__init__()
        self.weight = _frozen(shape.width)
        self.epsilon = shape.epsilon

    def forward(self, x: Tensor) -> Tensor:
        return F.rms_norm(x, self.weight.shape, self.weight, self.epsilon)


class SelfAttention(nn.Module):
    def __init__(self, shape: T5Shape, rank: int) -> None:
        super().__init__()
        inner = shape.heads * shape.head_width
        self.heads = shape.heads
        self.norm = Norm(shape)
        self.qkv = AdaptedLinear(shape.width, 3 * inner, rank)
        self.out = AdaptedLinear(inner, shape.width, rank)

    def forward(self, x: Tensor, bias: Tensor, cache: Cache | None = None) -> Tensor:
        query, entries = split_heads(self.qkv(self.norm(x)), 3, self.heads).split([1, 2])
        keys, values = cache.append(entries) if cache else entries
        output: Tensor = self.out(attend(query.squeeze(0), keys, values, bias))
        return output


class CrossAttention(nn.Module):
    def __init__(self, shape: T5Shape, rank: int) -> None:
        super().__init__()
        inner = shape.heads * shape.head_width
        self.heads = shape.heads
        self.norm = Norm(shape)
        self.q = AdaptedLinear(shape.width, inner, rank)
        self.kv = AdaptedLinear(shape.width, 2 * inner, rank)
        self.out = AdaptedLinear(inner, shape.width, rank)

    def entries(self, encoded: Tensor) -> Tensor:
        return split_heads(self.kv(encoded), 2, self.heads).contiguous()

    def forward(self, x: Tensor, entries: Tensor, bias: Tensor) -> Tensor:
        # A sentence's beams attend as one longer query, so they share its keys and values.
        by_sentence = self.norm(x).reshape(len(bias), -1, x.shape[-1])
        query = split_heads(self.q(by_sentence), 1, self.heads).squeeze(0)
        keys, values = entries
        output: Tensor = self.out(attend(query, keys, values, bias))
        return output.view_as(x)


class FeedForward(nn.Module):
    def __init__(self, shape: T5Shape, rank: int) -> None:
        super().__init__()
        self.gated = shape.gated
        self.norm = Norm(shape)
        self.expand = AdaptedLinear(shape.width, shape.inner_width * (2 if shape.gated else 1), rank)
        self.out = AdaptedLinear(shape.inner_width, shape.width, rank)

    def forward(self, x: Tensor) -> Tensor:
        expanded = self.expand(self.norm(x))
        if self.gated:
            gate, expanded = expanded.chunk(2, dim=-1)
            expanded = F.gelu(gate, approximate="tanh") * expanded
        else:
            expanded = F.relu(expanded)
        output: Tensor = self.out(expanded)
        return output


class Stack(nn.Module):
    """The layers of the encoder, or with `causal` those of the decoder."""

    def __init__(self, shape: T5Shape, rank: int, *, causal: bool) -> None:
        super().__init__()
        layers = range(shape.decoder_layers if causal else shape.encoder_layers)
        self.shape, self.causal = shape, causal
        self.positions = _frozen(shape.buckets, shape.heads)
        self.attention = nn.ModuleList(SelfAttention(shape, rank) for _ in layers)
        self.cross_attention = nn.ModuleList(CrossAttention(shape, rank) for _ in layers if causal)
        self.feed_forward = nn.ModuleList(FeedForward(shape, rank) for _ in layers)
        self.norm = Norm(shape)

    def position_bias(self, start: int, stop: int) -> Tensor:
        """[heads, queries from start to stop, keys up to stop]"""
        keys = torch.arange(stop, device=self.positions.device)
        ahead = keys - keys[start:, None]
        bias = self.positions[position_buckets(ahead, self.shape, causal=self.causal)].permute(2, 0, 1)
        return bias.masked_fill(ahead > 0, -math.inf) if self.causal else bias


def position_buckets(ahead: Tensor, shape: T5Shape, *, causal: bool) -> Tensor:
    """Gives the bucket of a key that lies so many places ahead of its query."""
    buckets = shape.buckets if causal else shape.buckets // 2
    # Half of the buckets hold one distance each; the others widen logarithmically.
    distance, exact = ahead.abs(), buckets // 2
    spread = (distance.clamp(min=exact) / exact).log() / math.log(shape.max_distance / exact)
    far = (exact + (spread * (buckets - exact)).long()).clamp(max=buckets - 1)
    bucket = torch.where(distance < exact, distance, far)
    return bucket if causal else bucket + buckets * (ahead > 0)


class T5(Backbone):
    def __init__(self, shape: T5Shape, rank: int) -> None:
        super().__init__()
        self.shape = shape
        self.width, self.start_token, self.end_token = shape.width, shape.start_token, shape.end_token
        self.embedding = _frozen(shape.vocabulary, shape.width)
        self.projection = _frozen(shape.vocabulary, shape.width)
        self.encoder = Stack(shape, rank, causal=False)
        self.decoder = Stack(shape, rank, causal=True)

    def encode(self, source: Tensor, mask: Tensor, controls: tuple[Tensor, Tensor], layer: int) -> Decoding:
        x = F.embedding(source, self.embedding) + controls[0][:, None]
        padding = padding_bias(mask)
        bias = self.encoder.position_bias(0, source.shape[1]) + padding
        for attention, feed_forward in zip(self.encoder.attention, self.encoder.feed_forward, strict=True):
            x = x + attention(x, bias)
            x = x + feed_forward(x)
        return T5Decoding(self, self.encoder.norm(x), padding, controls[1], layer)


class T5Decoding(CachedDecoding):
    def __init__(self, model: T5, encoded: Tensor, padding: Tensor, control: Tensor, layer: int) -> None:
        self._model, self._layer = model, layer
        self._attentions = [
            part for part in model.decoder.cross_attention if isinstance(part, CrossAttention)
        ]
        sources = [attention.entries(encoded) for attention in self._attentions]
        super().__init__(encoded, sources, padding, control)

    def token_contexts(self) -> Tensor:
        values = self._sources[self._layer - 1][1].transpose(1, 2).flatten(2)
        contexts: Tensor = self._attentions[self._layer - 1].out(values)
        return contexts

    def advance(self, tokens: Tensor) -> Decoded:
        decoder = self._model.decoder
        control = self._control.repeat_interleave(len(tokens) // len(self._control), dim=0)
        x = F.embedding(tokens, self._model.embedding) + control[:, None]
        bias = decoder.position_bias(self._length, self._length + tokens.shape[1])
        self._length += tokens.shape[1]
        contexts = []
        for index, (source, cache) in enumerate(zip(self._sources, self._caches, strict=True)):
            x = x + decoder.attention[index](x, bias, cache)
            contexts.append(decoder.cross_attention[index](x, source, self._padding))
            x = x + contexts[-1]
            x = x + decoder.feed_forward[index](x)
        return Decoded(decoder.norm(x) * self._model.shape.output_scale, contexts[self._layer - 1])
