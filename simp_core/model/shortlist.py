"""The output layer, cut to the tokens that a sentence may need."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

NO_TOKEN = -1


class Shortlist:
    """Scores the `shared` tokens, then each sentence's `own`, [sentences, tokens] padded with NO_TOKEN.

    A column is a place in that list. Without `shared`, the columns are the whole vocabulary.
    """

    def __init__(self, projection: Tensor, shared: Tensor | None, own: Tensor) -> None:
        if shared is None:
            self._shared_rows, own = projection, own[:, :0]
            shared = torch.arange(len(projection), device=own.device)
        else:
            self._shared_rows, own = projection[shared], own.masked_fill(torch.isin(own, shared), NO_TOKEN)
        self._own_rows = projection[own.clamp(min=0)]
        self._tokens = torch.cat([shared.expand(len(own), -1), own], dim=1)

    def logits(self, output: Tensor) -> Tensor:
        """[sentences, steps or beams, width] -> [sentences, steps or beams, columns]"""
        unused = self._tokens[:, None, len(self._shared_rows) :] == NO_TOKEN
        own = (output @ self._own_rows.transpose(1, 2)).masked_fill(unused, -math.inf)
        return torch.cat([F.linear(output, self._shared_rows), own], dim=-1)

    def tokens(self, columns: Tensor) -> Tensor:
        return self._tokens.gather(1, columns)

    def columns(self, tokens: Tensor) -> Tensor:
        """The inverse of `tokens`, for tokens [sentences, steps] that are on the list."""
        ordered, places = self._tokens.sort(dim=1)
        return places.gather(1, torch.searchsorted(ordered, tokens))

    def keep(self, sentences: Tensor) -> None:
        self._own_rows, self._tokens = self._own_rows[sentences], self._tokens[sentences]
