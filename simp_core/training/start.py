"""The model with which a run starts."""

from collections import Counter
from collections.abc import Iterable

import torch

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.languages.registry import get_language
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.building import new_model
from simp_core.model.description import PretrainedSettings
from simp_core.model.folder import RULES, SEEN, find_model, read_words
from simp_core.model.network import Model
from simp_core.model.saving import open_model
from simp_core.model.tokenizer import Tokenizer
from simp_core.pairs.files import Pair
from simp_core.rules.importing import read_rules
from simp_core.rules.matching import find_applications, match_rules
from simp_core.rules.table import RuleTable
from simp_core.training.backbone import located_description
from simp_core.training.data import read_data
from simp_core.training.recipe import Recipe
from simp_core.training.schedule import Schedule
from simp_core.training.vocabulary import start_from_vectors, train_tokenizer


def read_schedule(recipe: Recipe) -> Schedule:
    return read_data(recipe).schedule


def recipe_rules(recipe: Recipe) -> RuleTable:
    return read_rules(recipe.rules) if recipe.rules else RuleTable.of([])


def seen_words(recipe: Recipe) -> Vocabulary:
    """Every form of the words in the pairs and in the model that the run started from, and the words that
    have a rule."""
    analyse = get_language(recipe.model.language).analyse
    texts = {side for pair in read_schedule(recipe).pairs() for side in pair}
    words = {form.lower() for text in texts for word in analyse(text) for form in word.forms}
    words.update(hard for hard in recipe_rules(recipe).rows["hard"].to_pylist() if " " not in hard)
    earlier = read_words(find_model(recipe.start_from), SEEN) if recipe.start_from else None
    return Vocabulary(frozenset(words).union(earlier.words if earlier else ()))


def first_model(recipe: Recipe) -> Model:
    description, schedule, rules = recipe.model, read_schedule(recipe), recipe_rules(recipe)
    base = open_model(find_model(recipe.start_from)) if recipe.start_from else None
    tokenizer = base.tokenizer.definition if base else None
    if tokenizer is None and not isinstance(description.backbone, PretrainedSettings):
        texts = (side for pair in schedule.pairs() for side in pair)
        tokenizer = train_tokenizer(description.backbone, texts, description.language)
    applied = _applied_rules(rules, schedule.pairs(), description.candidates) if description.memory else set()
    if (
        base
        and description.memory
        and recipe.rules == storage.join(find_model(recipe.start_from or ""), RULES)
    ):
        applied.update(base.rules_with_slots())
    torch.manual_seed(recipe.seed)
    model = new_model(located_description(recipe), rules, tokenizer, applied)
    model.description = description
    if model.shortlist is not None:
        model.shortlist.copy_(
            torch.tensor(_shortlist(model.tokenizer, schedule.pairs(), len(model.shortlist)))
        )
    if base:
        _inherit(model, base)
    elif recipe.word_vectors and tokenizer:
        start_from_vectors(model.backbone.projection, tokenizer, recipe.word_vectors)
    return model


def _applied_rules(rules: RuleTable, pairs: Iterable[Pair], candidates: int) -> set[int]:
    """Only these get slots in the memory, since Simple PPDB has millions that no pair applies. A rule
    that was mined from one source gets none either: its entries would fit only that sentence."""
    return {
        use.match.id
        for source, target in pairs
        if (found := match_rules(rules, source, candidates))
        for use in find_applications(source, target, found)
        if use.match.rule.support != 1
    }


def _shortlist(tokenizer: Tokenizer, pairs: Iterable[Pair], size: int) -> list[int]:
    """The tokens that targets most often add. Lower ids, which are more frequent, fill it up."""
    added = Counter(
        token
        for source, target in pairs
        for token in {*tokenizer.encode(target)} - {*tokenizer.encode(source)}
    )
    return sorted(sorted({*added, *range(size)}, key=lambda token: (-added[token], token))[:size])


@torch.no_grad()
def _inherit(model: Model, base: Model) -> None:
    """Takes all that the two models share, and the stored entries of each rule that both have."""
    ours, theirs = (m.description.backbone.model_dump(exclude={"dropout"}) for m in (model, base))
    if differing := [key for key, value in ours.items() if theirs.get(key) != value]:
        raise InputError(f"start_from has another model.backbone.{differing[0]}: {theirs.get(differing[0])}")
    inherited = dict(base.named_parameters())
    for name, value in model.named_parameters():
        if name in inherited:
            value.copy_(inherited[name])
    if (
        model.shortlist is not None
        and base.shortlist is not None
        and len(model.shortlist) == len(base.shortlist)
    ):
        model.shortlist.copy_(base.shortlist)
    if model.memory and base.memory and model.description.memory_layer == base.description.memory_layer:
        stored = {base.rules[rule][:2]: base.slots(rule) for rule in base.rules_with_slots()}
        for rule in model.rules_with_slots():
            if slots := stored.get(model.rules[rule][:2]):
                for new, old in zip(model.memory.buffers(), base.memory.buffers(), strict=True):
                    new[model.slots(rule)] = old[slots]
