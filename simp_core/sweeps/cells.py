"""The work of a sweep: training a model, and scoring a cell. Neither is done twice."""

import time
from typing import Any

from simp_core.corpus.plan import digest
from simp_core.corpus.setup import setup_for
from simp_core.evaluation.compare import Scoring, compare
from simp_core.evaluation.testset import TestSet
from simp_core.io import storage
from simp_core.loading import Loaded, check_language
from simp_core.simplifier import Simplifier
from simp_core.sweeps.recipe import Cell
from simp_core.training.baselines import BaselineRecipe, train_baseline
from simp_core.training.loop import train_alone
from simp_core.training.recipe import Recipe

FORMAT_VERSION = 1
_TRAINED, _RESULT, _OUTPUTS = "trained.json", "result.json", "outputs.txt"


def train(recipe: Recipe | BaselineRecipe) -> None:
    path, key = storage.join(recipe.output, _TRAINED), _recipe_key(recipe)
    if _recorded(path, key) is None:
        if isinstance(recipe, BaselineRecipe):
            train_baseline(recipe)
        else:
            train_alone(recipe)
        _record(path, key, {})


def score(cell: Cell) -> dict[str, float]:
    """Every score of `simp evaluate`, SARI's interval, and the sentences decoded in a second."""
    test = TestSet.read(cell.test.source, cell.test.references)
    path = storage.join(cell.folder, _RESULT)
    key = digest(setup_for(cell.options).fingerprints, test.sources, test.references, cell.sari)
    if (scores := _recorded(path, key)) is not None:
        return scores
    check_language(cell.options, test.language, test.path)
    loaded = Loaded.read(cell.options)
    simplifier = Simplifier(loaded.rewriter())
    simplifier.simplify(test.sources[:8])  # The first sentences wait for word lists and kernels.
    started = time.perf_counter()
    outputs = [result.text or "" for result in simplifier.simplify(test.sources)]
    speed = len(outputs) / (time.perf_counter() - started)
    storage.write_bytes(storage.join(cell.folder, _OUTPUTS), "".join(f"{o}\n" for o in outputs).encode())

    limit = loaded.lists.limit
    scoring = Scoring(
        cell.sari, vocabulary=limit.vocabulary if limit else None, rules=loaded.system.rules or None
    )
    [system] = compare(test, {"": outputs}, scoring).systems
    low, high = system.intervals["sari"]
    scores = {**system.scores, "sari_low": low, "sari_high": high, "sentences_per_second": speed}
    _record(path, key, scores)
    return scores


def _recipe_key(recipe: Recipe | BaselineRecipe) -> str:
    """Changes with the recipe and with the files that it names."""

    def contents(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: contents(part) for key, part in value.items() if key != "output"}
        if isinstance(value, list):
            return [contents(part) for part in value]
        is_file = isinstance(value, str) and "/" in value and storage.is_file(value)
        return storage.checksum(value) if is_file else value

    return digest(contents(recipe.model_dump(exclude_defaults=True)))


def _recorded(path: str, key: str) -> dict[str, float] | None:
    if not storage.is_file(path):
        return None
    record = storage.read_json(path)
    storage.check_version(path, record.get("format_version"), FORMAT_VERSION)
    return record["scores"] if record["fingerprint"] == key else None


def _record(path: str, key: str, scores: dict[str, float]) -> None:
    storage.write_json(path, {"format_version": FORMAT_VERSION, "fingerprint": key, "scores": scores})
