"""An LSTM encoder-decoder with global attention (Luong et al. 2015), without input feeding."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from simp_core.model.backbones.attention import attend, padding_bias
from simp_core.model.backbones.base import Decoded, Decoding
from simp_core.model.backbones.scratch import ScratchBackbone
from simp_core.model.description import LstmSettings

# The attention also sees the words themselves, without which it takes thousands of steps to start copying.
_EMBEDDING_SHARE = 0.3


class Lstm(ScratchBackbone):
    def __init__(self, settings: LstmSettings, vocabulary: int) -> None:
        super().__init__(settings, vocabulary)
        width, layers = settings.width, settings.layers
        between = settings.dropout if layers > 1 else 0
        self.encoder = nn.LSTM(
            width, width // 2, layers, batch_first=True, dropout=between, bidirectional=True
        )
        self.decoder = nn.LSTM(width, width, layers, batch_first=True, dropout=between)
        self.query = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width, width)
        with torch.no_grad():
            self.combine.weight[:, width:] += torch.eye(width)

    def encode(self, source: Tensor, mask: Tensor, controls: tuple[Tensor, Tensor], layer: int) -> Decoding:
        x = self.embed(source, controls[0])
        packed, last = self.encoder(pack_padded_sequence(x, mask.sum(1).cpu(), True, enforce_sorted=False))
        # Each layer's two directions, side by side, start that layer of the decoder.
        hidden, cell = (torch.cat([part[0::2], part[1::2]], dim=-1) for part in last)
        encoded = pad_packed_sequence(packed, batch_first=True)[0] + x * _EMBEDDING_SHARE
        return LstmDecoding(self, encoded, padding_bias(mask), controls[1], (hidden, cell))


class LstmDecoding:
    def __init__(
        self, model: Lstm, encoded: Tensor, padding: Tensor, control: Tensor, state: tuple[Tensor, Tensor]
    ) -> None:
        self.encoded = encoded
        self._model, self._padding, self._control, self._state = model, padding, control, state
        # A state cannot be undone, so stepping back starts again from the first with the tokens that remain.
        self._first_state = state
        self._fed = torch.zeros(len(encoded), 0, dtype=torch.long, device=encoded.device)

    def token_contexts(self) -> Tensor:
        return self.encoded

    def advance(self, tokens: Tensor) -> Decoded:
        model, source = self._model, self.encoded[:, None]
        self._fed = torch.cat([self._fed, tokens], dim=1)
        x, self._state = model.decoder(model.embed(tokens, self._control), self._state)
        query = model.query(x).reshape(len(source), 1, -1, model.width)
        context = attend(query, source, source, self._padding).reshape(x.shape)
        return Decoded(model.dropout(model.combine(torch.cat([x, context], dim=-1)).tanh()), context)

    def step_back(self, steps: int) -> None:
        remaining = self._fed[:, : self._fed.shape[1] - steps]
        self._state, self._fed = self._first_state, self._fed[:, :0]
        if remaining.shape[1]:
            self.advance(remaining)

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        self._state = self._state[0][:, rows], self._state[1][:, rows]
        self._first_state = self._first_state[0][:, rows], self._first_state[1][:, rows]
        self._fed = self._fed[rows]
        if sentences is not None:
            self.encoded, self._padding = self.encoded[sentences], self._padding[sentences]
            self._control = self._control[sentences]
