"""The output layer, cut to the tokens that a sentence may need."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from simp_core.model.backbones.base import Backbone

NO_TOKEN = -1


class Shortlist:
    """Scores the `shared` tokens, then each sentence's `own`, [sentences, tokens] padded with NO_TOKEN.

    A column is a place in that list. Without `shared`, the columns are the whole vocabulary.
    """

    def __init__(self, backbone: Backbone, shared: Tensor | None, own: Tensor) -> None:
        self._whole = shared is None
        self._shared_rows = backbone.projection if shared is None else backbone.projection[shared]
        if shared is None:
            shared = torch.arange(len(backbone.projection), device=own.device)
        own = own.masked_fill(torch.isin(own, shared), NO_TOKEN).sort(descending=True).values
        own = own[:, : int((own != NO_TOKEN).sum(1).max())]
        self._shared, self._own_rows = len(shared), backbone.projection[own.clamp(min=0)]
        self._tokens = torch.cat([shared.expand(len(own), -1), own], dim=1)
        self._sorted: tuple[Tensor, Tensor] | None = None
        self._pointer: tuple[Tensor, Tensor, Tensor] | None = None

    def lacking(self, tokens: Tensor) -> Tensor:
        """Which columns [sentences, columns] are not among each sentence's padded `tokens`."""
        columns = self.columns(tokens.where(tokens != NO_TOKEN, tokens[:, :1]))
        return torch.ones_like(self._tokens, dtype=torch.bool).scatter(1, columns, False)

    def point_to(self, source: Tensor, keys: Tensor) -> None:
        """Adds the copy mechanism: the source's places compete with the list in one softmax."""
        self._pointer = self.columns(source), source == NO_TOKEN, keys

    def logits(self, output: Tensor) -> Tensor:
        """[sentences, steps or beams, width] -> [sentences, steps or beams, columns]"""
        unused = self._tokens[:, None, self._shared :] == NO_TOKEN
        own = (output @ self._own_rows.transpose(1, 2)).masked_fill(unused, -math.inf)
        logits = torch.cat([F.linear(output, self._shared_rows), own], dim=-1)
        return logits if self._pointer is None else _add_copies(logits.float(), output, *self._pointer)

    def tokens(self, columns: Tensor) -> Tensor:
        return self._tokens.gather(1, columns)

    def columns(self, tokens: Tensor) -> Tensor:
        """The inverse of `tokens`, for tokens [sentences, steps] that are on the list."""
        if self._whole:
            return tokens.clamp(min=0)
        ordered, places = self._sorted = self._sorted or self._tokens.sort(dim=1)
        return places.gather(1, torch.searchsorted(ordered, tokens))

    def keep(self, sentences: Tensor) -> None:
        self._own_rows, self._tokens, self._sorted = self._own_rows[sentences], self._tokens[sentences], None
        if self._pointer:
            columns, padding, keys = (part[sentences] for part in self._pointer)
            self._pointer = columns, padding, keys


def _add_copies(logits: Tensor, output: Tensor, columns: Tensor, padding: Tensor, keys: Tensor) -> Tensor:
    copies = (output @ keys.transpose(1, 2)).float().masked_fill(padding[:, None], -math.inf)
    top = torch.maximum(logits.amax(-1, keepdim=True), copies.amax(-1, keepdim=True)).detach()
    sums = (logits - top).exp().scatter_add(2, columns[:, None].expand_as(copies), (copies - top).exp())
    return sums.clamp(min=1e-30).log().masked_fill(logits == -math.inf, -math.inf)
