"""A training pair in the form that the model takes."""

import random
from typing import NamedTuple

from simp_core.languages.base import Language
from simp_core.model.controls import UNCHANGED, measure
from simp_core.model.critic import Site
from simp_core.model.network import Model
from simp_core.model.reader import Source
from simp_core.pairs.files import Pair
from simp_core.rules.matching import find_applications


class Example(NamedTuple):
    """`writes` are (position in the target, memory slot) for each token that applies a rule."""

    source: Source
    target: list[int]
    writes: list[tuple[int, int]]
    sites: list[Site]


def make_example(model: Model, pair: Pair, seed: str = "", hide_words: float = 0) -> Example | None:
    """None for a pair that is too long, or whose target has words that can be neither spelled nor copied.

    `seed` decides which words and which rules' stored entries are hidden.
    """
    if not all(map(str.strip, pair)):
        return None
    generator = random.Random(f"{seed} {pair.source}")
    terms = (
        _some_copied_words(pair, model.language, generator)
        if hide_words and generator.random() < hide_words
        else []
    )
    tokenizer, stand_ins = model.tokenizer, model.stand_ins(pair.source, terms)
    source_text, target_text = map(stand_ins.hide, pair)
    if not stand_ins.covers(pair.target):
        return None
    share = model.description.memory.hide if model.description.memory else 0
    # Candidates come from the source alone, as they do when simplifying. The target decides writes and sites.
    controls = measure(*pair, model.language) if model.controls else UNCHANGED
    source = model.source(source_text, controls, withheld=lambda: generator.random() < share)
    target = [*tokenizer.encode(target_text), model.backbone.end_token]
    if max(len(source.tokens), len(target)) > model.description.max_tokens:
        return None
    source.own_tokens.update(target)
    example = Example(source, target, [], [])
    for use in find_applications(source_text, target_text, source.matches):
        rule, position = use.match.rule, tokenizer.token_at(target_text, use.start)
        hard, simple = tokenizer.encode(rule.hard), tokenizer.encode(rule.simple)
        if target[position : position + len(simple)] != simple:
            continue
        example.writes.extend(enumerate(model.slots(use.match.id), position))
        fork = next((i for i, pair in enumerate(zip(hard, simple, strict=False)) if pair[0] != pair[1]), None)
        if fork is not None and hard[fork] in source.own_tokens:
            example.sites.append(Site(position + fork, position + len(simple), hard[fork], rule.weight))
    return example


def _some_copied_words(pair: Pair, language: Language, generator: random.Random) -> list[str]:
    shared = sorted({*pair.source.split()} & {*pair.target.split()})
    words = [word for word in shared if word.isalnum() and not language.is_function_word(word.lower())]
    return generator.sample(words, generator.randint(1, len(words))) if words else []
