"""What the backbones that are trained from scratch share: one matrix of word vectors, in and out."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from simp_core.model.backbones.base import Backbone
from simp_core.model.description import ScratchSettings

SPECIAL_TOKENS = ("<pad>", "</s>", "<unk>")


class ScratchBackbone(Backbone):
    def __init__(self, settings: ScratchSettings, vocabulary: int) -> None:
        super().__init__()
        self.width, self.start_token, self.end_token = settings.width, 0, 1
        self.projection = nn.Parameter(torch.randn(vocabulary, self.width) * self.width**-0.5)
        self.pointer = nn.Linear(self.width, self.width, bias=False) if settings.copying else None
        self.dropout = nn.Dropout(settings.dropout)

    def embed(self, tokens: Tensor, control: Tensor, positions: Tensor | float = 0.0) -> Tensor:
        """`tokens` are [rows, steps], and `control` is [sentences, width]."""
        control = control.repeat_interleave(len(tokens) // len(control), dim=0)
        x: Tensor = self.dropout(
            F.embedding(tokens, self.projection) * self.width**0.5 + control[:, None] + positions
        )
        return x

    def pointer_keys(self, encoded: Tensor) -> Tensor | None:
        return self.pointer(encoded) * self.width**-0.5 if self.pointer else None
