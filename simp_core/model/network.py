"""The whole model: backbone, controls and rule memory, with the tokenizer and rules that feed them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from simp_core.model.backbones.base import Backbone
from simp_core.model.controls import RAMPS, Controls, ramps
from simp_core.model.description import Description
from simp_core.model.memory.entries import SCORING
from simp_core.model.memory.made import MadeEntries
from simp_core.model.memory.stored import NO_SLOT, RuleMemory
from simp_core.model.reader import Reader, Source
from simp_core.model.shortlist import NO_TOKEN, Shortlist
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.table import RuleTable


class Step(NamedTuple):
    """Each [rows, steps, columns or width]. The memory stores `query` and `combined`."""

    log_probabilities: Tensor
    query: Tensor
    combined: Tensor


class ControlEmbedding(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(RAMPS, 2 * width))

    def forward(self, controls: Sequence[Controls]) -> tuple[Tensor, Tensor]:
        """Gives the vectors for the encoder and the decoder, both [sentences, width]."""
        vectors = torch.from_numpy(ramps(controls)).to(self.weight.device) @ self.weight.double()
        encoder, decoder = vectors.float().chunk(2, dim=-1)
        return encoder, decoder


class Model(Reader, nn.Module):
    shortlist: Tensor | None

    def __init__(
        self,
        description: Description,
        backbone: Backbone,
        tokenizer: Tokenizer,
        rules: RuleTable,
        first_slots: Tensor,
        shortlist: Tensor | None,
    ) -> None:
        nn.Module.__init__(self)
        super().__init__(
            description, tokenizer, rules, first_slots.numpy(), backbone.start_token, backbone.end_token
        )
        self.backbone = backbone
        self.controls = ControlEmbedding(backbone.width) if description.controls else None
        self.memory = RuleMemory(int(first_slots[-1]), backbone.width) if description.memory else None
        self.made_scoring = nn.Parameter(torch.tensor(SCORING)) if description.makes_entries else None
        self.register_buffer("shortlist", shortlist)
        self.first_slots = first_slots  # Not a buffer: it stays on the CPU.

    @property
    def device(self) -> torch.device:
        return self.backbone.projection.device

    def rules_with_slots(self) -> list[int]:
        return self.first_slots.diff().nonzero().flatten().tolist()

    def pad(self, rows: Sequence[Sequence[int]], value: int) -> Tensor:
        width = max(map(len, rows))
        padded = [[*row, *[value] * (width - len(row))] for row in rows]
        return torch.tensor(padded, dtype=torch.long, device=self.device)

    def start(self, sources: Sequence[Source]) -> "Run":
        return Run(self, sources)


class Run:
    """A batch of sentences being decoded, with the memory read at every step of every row."""

    def __init__(self, model: Model, sources: Sequence[Source]) -> None:
        backbone, self._memory, self._sentences = model.backbone, model.memory, len(sources)
        tokens = model.pad([source.tokens for source in sources], NO_TOKEN)
        nothing = torch.zeros(len(sources), backbone.width, dtype=torch.float, device=model.device)
        controls = (
            model.controls([source.controls for source in sources]) if model.controls else (nothing, nothing)
        )
        self._decoding = backbone.encode(
            tokens.clamp(min=0), tokens >= 0, controls, model.description.memory_layer
        )
        own = model.pad([sorted(source.own_tokens) for source in sources], NO_TOKEN)
        self.shortlist = Shortlist(backbone, model.shortlist, own)
        if (keys := backbone.pointer_keys(self._decoding.encoded)) is not None:
            self.shortlist.point_to(tokens, keys)
        self._entries = self._made = self._doubt = None
        if any(source.caution for source in sources):
            cautions = nothing.new_tensor([[source.caution] for source in sources])
            safe = model.pad([[*source.own_tokens, *model.function_tokens] for source in sources], NO_TOKEN)
            self._doubt = 1 + cautions[..., None] * self.shortlist.lacking(safe)[:, None]
        if self._memory:
            self._entries = self._memory.look_up(model.pad([source.slots for source in sources], NO_SLOT))
        if any(source.made for source in sources):
            scoring = nothing.new_tensor(SCORING) if model.made_scoring is None else model.made_scoring
            entries = [source.made for source in sources]
            self._made = MadeEntries(
                entries, tokens, self._decoding.token_contexts(), scoring, self.shortlist
            )

    def advance(self, tokens: Tensor) -> Step:
        """Feeds tokens [rows, steps]."""
        # A sentence's beams share its entries and its shortlist, so they are read as one longer row.
        output, context = (
            part.reshape(self._sentences, -1, part.shape[-1]) for part in self._decoding.advance(tokens)
        )
        query = RuleMemory.query(context)
        if self._memory and self._entries:
            output = self._memory.combine(output, self._memory.read(query, self._entries))
        scores = self.shortlist.logits(output).float().log_softmax(-1)
        if self._made:
            scores = self._made.read(tokens, query, scores)
        if self._doubt is not None:
            scores = scores * self._doubt
        return Step(*(part.view(*tokens.shape, -1) for part in (scores, query, output)))

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        self._decoding.keep(rows, sentences)
        if self._made:
            self._made.keep(rows, sentences)
        if sentences is not None:
            self._sentences = len(sentences)
            self.shortlist.keep(sentences)
            self._doubt = None if self._doubt is None else self._doubt[sentences]
            self._entries = self._entries and self._entries.select(sentences)
