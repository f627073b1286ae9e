"""What a model's memory holds, and what it reads."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow.compute as pc
import torch
from torch import Tensor

from simp_core.io import storage
from simp_core.languages.registry import language_of
from simp_core.languages.suggestions import LexiconRule
from simp_core.model.folder import LEXICON, find_model
from simp_core.model.network import Model
from simp_core.model.reader import Source
from simp_core.rules.lexicon import read_lexicon
from simp_core.rules.table import Rule

_TOKENS_SHOWN = 3


class Holding(NamedTuple):
    """`reads_as` are the tokens that the value of the rule's first stored entry favours, if it has one."""

    rule: Rule
    entries: int
    reads_as: list[str]


def holdings(model: Model, phrase: str, most: int) -> list[Holding]:
    """For the heaviest rules whose hard side holds the phrase."""
    spaced = pc.binary_join_element_wise("", model.rules.rows["hard"], "", " ")
    ids = pc.indices_nonzero(pc.match_substring(spaced, f" {' '.join(phrase.lower().split())} ")).to_pylist()
    found = []
    for rule in sorted(ids, key=lambda rule: -model.rules.weights[rule])[:most]:
        memory, tokens = model.memory, []
        slots = [slot for slot in model.slots(rule) if memory and memory.filled[slot]]
        if memory and slots:
            best = (model.backbone.projection @ memory.values[slots[0]]).topk(_TOKENS_SHOWN).indices
            tokens = [model.tokenizer.decode([token]) for token in best.tolist()]
        found.append(Holding(model.rules[rule], len(slots), tokens))
    return found


def lexicon_rules(model: str, phrase: str) -> list[LexiconRule]:
    """Gives the rules of the model's lexicon whose hard side holds the phrase, the shortest first."""
    path = storage.join(find_model(model), LEXICON)
    edge = " " if language_of(phrase).writes_spaces else ""
    wanted = edge + " ".join(phrase.lower().split()) + edge
    rules = read_lexicon(path) if storage.is_file(path) else []
    return sorted((rule for rule in rules if wanted in f" {rule.hard} "), key=lambda rule: len(rule.hard))


class Reads(NamedTuple):
    """`shares` is the attention of each token to the source's stored slots, [tokens, slots]. `gains` is what
    stored and made entries together add to each token's log-probability."""

    shares: Tensor
    gains: Tensor


@torch.inference_mode()
def reads(model: Model, source: Source, output: Sequence[int]) -> Reads:
    """Feeds the model an output's tokens, with the source's entries and without them."""
    fed = torch.tensor([[model.backbone.start_token, *output[:-1]]])
    runs = model.start([source]), model.start([source._replace(slots=[], made=[])])
    read, unread = (run.advance(fed) for run in runs)
    columns = runs[0].shortlist.columns(torch.tensor([output]))
    gains = (read.log_probabilities - unread.log_probabilities)[0].gather(1, columns.T).flatten()
    if not (model.memory and source.slots):
        return Reads(torch.zeros(len(output), 0), gains)
    # With one-hot values, the read is the attention itself.
    entries = model.memory.look_up(torch.tensor([source.slots]))
    one_hot = entries._replace(values=torch.eye(len(source.slots))[None])
    return Reads(model.memory.read(read.query, one_hot)[0], gains)
