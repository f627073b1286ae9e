"""What the memory and the search need from an encoder-decoder."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Protocol

from torch import Tensor, nn


class Decoded(NamedTuple):
    """Both [rows, steps, width]: the last layer's output, and one layer's cross-attention output."""

    output: Tensor
    context: Tensor


class Decoding(Protocol):
    """An encoded batch being decoded. Each sentence has the same number of adjacent rows, its beams."""

    encoded: Tensor

    def token_contexts(self) -> Tensor:
        """Before decoding: the context of attending to one token alone, [sentences, tokens, width]."""

    def advance(self, tokens: Tensor) -> Decoded:
        """Feeds each row its next tokens, [rows, steps]."""

    def step_back(self, steps: int) -> None:
        """Forgets the last `steps` tokens that each row was fed."""

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        """Continues with copies of these rows, which belong to these sentences (None: to all)."""


class Backbone(nn.Module, ABC):
    width: int
    start_token: int
    end_token: int
    projection: Tensor
    """[vocabulary, width]: a token's logit is its row times the decoder's output."""

    @abstractmethod
    def encode(self, source: Tensor, mask: Tensor, controls: tuple[Tensor, Tensor], layer: int) -> Decoding:
        """`source` and `mask` are [sentences, tokens]; `layer`, from 1, is the one that gives the context."""

    def pointer_keys(self, encoded: Tensor) -> Tensor | None:
        """With a copy mechanism, a source token's logit is its row of these times the decoder's output."""
        return None
