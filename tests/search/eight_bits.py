"""Joins the 8-bit layers to the reference's memory and output layer, so that each can be compared alone."""

import numpy as np
import torch

from simp_core.model.backbones.base import Backbone, Decoded
from simp_core.model.folder import read_model
from simp_core.search.cpu.run import Int8Engine
from simp_core.search.engines import fastest
from simp_core.search.torch_engine import TorchEngine


def in_8_bits(folder):
    engine = fastest(read_model(folder))
    assert isinstance(engine, Int8Engine)
    return engine


class Layers(Backbone):
    def __init__(self, t5):
        super().__init__()
        self.t5, self.width = t5, t5.shape.width
        self.projection = torch.tensor(t5.weights["projection"]).float()

    def encode(self, source, mask, controls, layer):
        vectors = controls[0].numpy(), controls[1].numpy()
        return Decoding(self.t5.start(source[mask].numpy(), mask.sum(1).numpy(), vectors, layer), mask.shape)


class Decoding:
    encoded = None

    def __init__(self, decoding, shape):
        self.decoding, self.shape = decoding, shape

    def token_contexts(self):
        contexts = self.decoding.contexts_at(*np.indices(self.shape).reshape(2, -1))
        return torch.from_numpy(contexts).view(*self.shape, -1)

    def advance(self, tokens):
        steps = [self.decoding.feed(column.numpy()) for column in tokens.T.contiguous()]
        return Decoded(*(torch.from_numpy(np.stack(part, 1)) for part in zip(*steps, strict=True)))

    def keep(self, rows, sentences):
        self.decoding.keep_rows(rows.numpy())


class FloatOutput:
    def __init__(self, rows):
        self.rows = rows.astype(np.float32)

    def with_room(self, x, columns):
        return np.pad(x @ self.rows.T, ((0, 0), (0, columns)))


def twins(folder):
    """Gives the 8-bit engine with an output layer in floats, and torch around the same layers."""
    engine, model = in_8_bits(folder), read_model(folder).assemble()
    t5 = engine.backbone
    t5.output, model.backbone = FloatOutput(t5.weights["projection"][list(t5.columns)]), Layers(t5)
    return engine, TorchEngine(model)
