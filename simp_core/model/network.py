"""The whole model: backbone, controls and rule memory, with the tokenizer and rules that feed them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from simp_core.model.backbone import Backbone
from simp_core.model.controls import ControlEmbedding, Controls
from simp_core.model.description import Description
from simp_core.model.memory import NO_SLOT, RuleMemory
from simp_core.model.shortlist import NO_TOKEN, Shortlist
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.matching import Candidate, find_candidates
from simp_core.rules.table import RuleTable
from simp_core.text import words


class Source(NamedTuple):
    """One sentence as the model reads it."""

    tokens: list[int]
    controls: Controls
    candidates: list[Candidate]
    own_tokens: set[int]
    """What it adds to the model's shortlist."""


class Model(nn.Module):
    """Rule i owns the memory's slots from `first_slots[i]` up to `first_slots[i + 1]`."""

    first_slots: Tensor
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
        super().__init__()
        self.description, self.tokenizer, self.rules = description, tokenizer, rules
        self.backbone = backbone
        self.controls = ControlEmbedding(backbone.width)
        self.memory = RuleMemory(int(first_slots[-1]), backbone.width) if description.memory else None
        self.register_buffer("shortlist", shortlist)
        self.first_slots = first_slots  # Not a buffer: it stays on the CPU.

    @property
    def device(self) -> torch.device:
        return self.controls.weight.device

    def source(self, sentence: str, controls: Controls) -> Source:
        limit = self.description.memory.candidates if self.description.memory else None
        tokens = [*self.tokenizer.encode(sentence), self.backbone.end_token]
        candidates = find_candidates(self.rules, sentence, limit)
        own = set(tokens)
        if self.shortlist is not None:
            # A word that moves may gain or lose its capital, or the bracket before it.
            spaced = " ".join(word.text for word in words.tokens(sentence))
            plain = " ".join([spaced, *(candidate.rule.simple for candidate in candidates)])
            own.update(self.tokenizer.encode(f"{plain} {plain.lower()} {plain.title()}"))
        return Source(tokens, controls, candidates, own)

    def slots(self, rule_id: int) -> range:
        return range(*self.first_slots[rule_id : rule_id + 2].tolist())

    def pad(self, rows: Sequence[Sequence[int]], value: int) -> Tensor:
        width = max(map(len, rows))
        padded = [[*row, *[value] * (width - len(row))] for row in rows]
        return torch.tensor(padded, dtype=torch.long, device=self.device)

    def start(self, sources: Sequence[Source]) -> "Run":
        return Run(self, sources)


class Run:
    """A batch of sentences being decoded, with the memory read at every step of every row."""

    def __init__(self, model: Model, sources: Sequence[Source]) -> None:
        self._memory = model.memory
        tokens = model.pad([source.tokens for source in sources], NO_TOKEN)
        controls = torch.tensor(
            [source.controls for source in sources], dtype=torch.float, device=model.device
        )
        layer = model.description.memory.layer if model.description.memory else 1
        self._decoding = model.backbone.encode(
            tokens.clamp(min=0), tokens >= 0, model.controls(controls), layer
        )
        own = model.pad([sorted(source.own_tokens) for source in sources], NO_TOKEN)
        self.shortlist = Shortlist(model.backbone.projection, model.shortlist, own)
        self._entries = None
        if self._memory:
            slots = [
                [slot for rule in source.candidates for slot in model.slots(rule.id)] for source in sources
            ]
            self._entries = self._memory.look_up(model.pad(slots, NO_SLOT))

    def advance(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Feeds tokens [rows, steps]; gives the combined vectors and the queries, [rows, steps, width]."""
        output, context = self._decoding.advance(tokens)
        query = RuleMemory.query(context)
        if self._memory is None or self._entries is None:
            return output, query
        by_sentence = query.reshape(len(self._entries.keys), -1, query.shape[-1])
        read = self._memory.read(by_sentence, self._entries)
        return self._memory.combine(output, read.view_as(output)), query

    def keep(self, rows: Tensor, sentences: Tensor | None) -> None:
        self._decoding.keep(rows, sentences)
        if sentences is not None:
            self.shortlist.keep(sentences)
            self._entries = self._entries and self._entries.select(sentences)
