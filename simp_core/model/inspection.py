"""What a model's memory holds."""

from typing import NamedTuple

import pyarrow.compute as pc

from simp_core.model.network import Model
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
