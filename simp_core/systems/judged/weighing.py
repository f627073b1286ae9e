"""Adds to each suggestion what the model, with its rule memory, makes of it."""

import math
from collections.abc import Sequence

from simp_core.languages.suggestions import Suggestion
from simp_core.model.controls import request
from simp_core.model.reader import Reader
from simp_core.search.margins import Margin, find_margins
from simp_core.search.steps import Engine

# The model never learnt to explain a term, and splits only when its controls ask for it.
_WEIGHED = ("replace", "reword")


def with_margins(
    engine: Engine, sentences: Sequence[str], suggestions: Sequence[list[Suggestion]]
) -> list[list[Suggestion]]:
    """A sentence that is too long for the model keeps only the suggestions that need no margin."""
    model = engine.reader
    level = model.description.levels["light"].model_copy(update={"split_over": None})
    weighed = [[own for own in found if own.kind not in _WEIGHED] for found in suggestions]
    asked, sources, outputs = [], [], []
    for index, (sentence, found) in enumerate(zip(sentences, suggestions, strict=True)):
        wanted = [own for own in found if own.kind in _WEIGHED]
        if not wanted:
            continue
        spaced = model.language.spaced(sentence)
        if len(model.tokenizer.encode(spaced)) < model.description.max_tokens:
            asked.append((index, wanted))
            sources.append(model.source(spaced, request(level, spaced), making=False))
            outputs.append([_tokens(model, sentence, own) for own in wanted])
    for (index, wanted), margins in zip(asked, find_margins(engine, sources, outputs), strict=True):
        for own, margin in zip(wanted, margins, strict=True):
            weighed[index].append(own._replace(measures={**own.measures, **_measures(margin)}))
    return weighed


def _tokens(model: Reader, sentence: str, suggestion: Suggestion) -> list[int]:
    output = sentence[: suggestion.start] + suggestion.replacement + sentence[suggestion.end :]
    return [*model.tokenizer.encode(model.language.spaced(output)), model.end_token]


def _measures(margin: Margin) -> dict[str, float]:
    """Logarithms keep one very unlikely token from outweighing all else."""
    return {
        "hard_surprise": round(math.log1p(-min(margin.hard, 0)), 2),
        "simple_surprise": round(math.log1p(-min(margin.simple, 0)) - 2, 2),
        "loss_after": round(math.asinh(-margin.after), 2),
    }
