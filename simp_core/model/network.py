"""The whole model: backbone, controls and rule memory, with the tokenizer and rules that feed them."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor, nn

from simp_core.documents.sentences import Span
from simp_core.languages import tokens as words
from simp_core.languages.registry import get_language
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.backbones.base import Backbone
from simp_core.model.controls import ControlEmbedding, Controls
from simp_core.model.description import Description
from simp_core.model.memory.made import SCORING, MadeEntries, MadeEntry, make_entries
from simp_core.model.memory.stored import NO_SLOT, RuleMemory
from simp_core.model.names import NameFinder
from simp_core.model.shortlist import NO_TOKEN, Shortlist
from simp_core.model.stand_ins import StandIns
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.matching import RuleMatch, match_rules
from simp_core.rules.table import RuleTable


class Source(NamedTuple):
    """One sentence as the model reads it. Its rule `matches` give it stored `slots` and `made` entries."""

    tokens: list[int]
    controls: Controls
    matches: list[RuleMatch]
    slots: list[int]
    made: list[MadeEntry]
    own_tokens: set[int]
    """What it adds to the model's shortlist."""
    caution: float = 0
    """As in a level's settings."""


class Step(NamedTuple):
    """Each [rows, steps, columns or width]. The memory stores `query` and `combined`."""

    log_probabilities: Tensor
    query: Tensor
    combined: Tensor


class Model(nn.Module):
    """Rule i owns the memory's slots from `first_slots[i]` up to `first_slots[i + 1]`.

    A model that lists the words it has `seen` copies every other.
    """

    seen: Vocabulary | None = None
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
        self.backbone, self.language = backbone, get_language(description.language)
        self.controls = ControlEmbedding(backbone.width) if description.controls else None
        self.memory = RuleMemory(int(first_slots[-1]), backbone.width) if description.memory else None
        hides = description.memory and description.memory.hide
        self.made_scoring = nn.Parameter(torch.tensor(SCORING)) if hides else None
        self.register_buffer("shortlist", shortlist)
        self.first_slots = first_slots  # Not a buffer: it stays on the CPU.
        self._names = NameFinder(description.names) if description.names else None

    @property
    def device(self) -> torch.device:
        return self.backbone.projection.device

    @cached_property
    def function_tokens(self) -> list[int]:
        """Those on the shortlist that are punctuation or a whole function word."""
        listed = range(len(self.tokenizer)) if self.shortlist is None else self.shortlist.tolist()
        return [
            token
            for token, piece in zip(listed, map(self.tokenizer.piece, listed), strict=True)
            if not words.has_letters(piece)
            or (piece[0] == " " and self.language.is_function_word(piece[1:].lower()))
        ]

    def stand_ins(self, sentence: str, terms: Collection[str] = ()) -> StandIns:
        return StandIns(self.tokenizer, sentence, self._names.find(sentence) if self._names else None, terms)

    def unseen(self, sentence: str) -> list[Span]:
        if self.seen is None:
            return []
        found = self.language.analyse(sentence)
        return [
            (word.start, word.end)
            for word in found
            if word.forms[0].isalnum() and not self.seen.allows(word._replace(exempt=False))
        ]

    def source(
        self,
        sentence: str,
        controls: Controls,
        new_rules: RuleTable | None = None,
        withheld: Callable[[], bool] = lambda: False,
        *,
        making: bool = True,
    ) -> Source:
        """`new_rules` get made entries. A model that was trained for it makes them for its own rules too,
        beside the stored ones that are not `withheld`, unless `making` is off."""
        limit = self.description.candidates
        tokens = [*self.tokenizer.encode(sentence), self.backbone.end_token]
        matches = match_rules(self.rules, sentence, limit)
        slots = [slot for match in matches if not withheld() for slot in self.slots(match.id)]
        new = match_rules(new_rules, sentence, limit) if new_rules else []
        made = make_entries(
            self.tokenizer,
            self.language,
            sentence,
            new + matches * (making and self.made_scoring is not None),
        )
        own = {*tokens, *(entry.token for entry in made)}
        if self.shortlist is not None:
            # A word that moves may gain or lose its capital, or the bracket before it.
            spaced = " ".join(word.text for word in words.tokens(sentence))
            plain = " ".join([spaced, *(match.rule.simple for match in matches)])
            own.update(self.tokenizer.encode(f"{plain} {plain.lower()} {plain.title()}"))
        return Source(tokens, controls, matches, slots, made, own)

    def slots(self, rule_id: int) -> range:
        return range(*self.first_slots.numpy()[rule_id : rule_id + 2].tolist())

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
        values = torch.tensor([source.controls for source in sources], dtype=torch.float, device=model.device)
        nothing = values.new_zeros(len(sources), backbone.width)
        controls = model.controls(values) if model.controls else (nothing, nothing)
        self._decoding = backbone.encode(
            tokens.clamp(min=0), tokens >= 0, controls, model.description.memory_layer
        )
        own = model.pad([sorted(source.own_tokens) for source in sources], NO_TOKEN)
        self.shortlist = Shortlist(backbone, model.shortlist, own)
        if (keys := backbone.pointer_keys(self._decoding.encoded)) is not None:
            self.shortlist.point_to(tokens, keys)
        self._entries = self._made = self._doubt = None
        if any(source.caution for source in sources):
            cautions = values.new_tensor([[source.caution] for source in sources])
            safe = model.pad([[*source.own_tokens, *model.function_tokens] for source in sources], NO_TOKEN)
            self._doubt = 1 + cautions[..., None] * self.shortlist.lacking(safe)[:, None]
        if self._memory:
            self._entries = self._memory.look_up(model.pad([source.slots for source in sources], NO_SLOT))
        if any(source.made for source in sources):
            scoring = values.new_tensor(SCORING) if model.made_scoring is None else model.made_scoring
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
