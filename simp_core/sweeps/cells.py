"""The work of a sweep: training a model, and scoring a cell. Neither is done twice."""

import itertools
import time
from typing import Any

from simp_core.corpus.plan import digest
from simp_core.corpus.setup import setup_for
from simp_core.evaluation.compare import Scoring, compare
from simp_core.evaluation.testset import TestSet
from simp_core.io import storage
from simp_core.loading import Loaded, check_language
from simp_core.model.folder import find_model, trained_fingerprint
from simp_core.pipeline.texts import Layout
from simp_core.simplifier import Simplifier
from simp_core.sweeps.recipe import Cell
from simp_core.training.baselines import BaselineRecipe, train_baseline
from simp_core.training.loop import train_alone
from simp_core.training.recipe import Recipe
from simp_core.training.run import RECORD, OtherRunError

FORMAT_VERSION = 1
_TRAINED, _RESULT, _OUTPUTS = "trained.json", "result.json", "outputs.txt"


def train(recipe: Recipe | BaselineRecipe) -> None:
    path, key = storage.join(recipe.output, _TRAINED), _recipe_key(recipe)
    if _recorded(path, key) is None:
        if isinstance(recipe, BaselineRecipe):
            train_baseline(recipe)
        else:
            _train_neural(recipe)
        _record(path, key, {})


def _train_neural(recipe: Recipe) -> None:
    """Resumes the run if its checkpoints still fit the recipe. Otherwise it is set aside, and begun anew."""
    try:
        train_alone(recipe)
    except OtherRunError:
        _set_aside(recipe.output)
        train_alone(recipe)


def _set_aside(run: str) -> None:
    names = (f"{run}.replaced-{number}" for number in itertools.count(1))
    target = next(name for name in names if not storage.is_folder(name))
    # The record goes last: while it is there, the checkpoints that are left are known not to fit.
    for file in sorted(storage.list_files(run), key=lambda file: file.name == RECORD):
        storage.move(file.path, storage.join(target, file.name))


def score(cell: Cell) -> dict[str, float]:
    """Every score of `simp evaluate`, SARI's interval, and the sentences decoded in a second."""
    test = TestSet.read(cell.test.source, cell.test.references)
    path = storage.join(cell.folder, _RESULT)
    key = digest(setup_for(cell.options).fingerprints, test.sources, test.references, cell.sari)
    if (scores := _recorded(path, key)) is not None:
        return scores
    check_language(cell.options, test.language, test.path)
    loaded = Loaded.read(cell.options)
    simplifier = Simplifier(loaded.rewriter(), Layout.of(cell.options))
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
    """Changes with the recipe, and with the files, folders and model that it names."""
    values = recipe.model_dump(exclude_defaults=True, exclude={"output"})
    if start := values.get("start_from"):
        values["start_from"] = trained_fingerprint(find_model(start))
    return digest(_contents(values))


def _contents(value: Any) -> Any:
    """Replaces each absolute path by the checksums of what lies there."""
    if isinstance(value, dict):
        return {key: _contents(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_contents(part) for part in value]
    if not isinstance(value, str) or "/" not in value:
        return value
    if storage.is_folder(value):
        return {file.name: storage.checksum(file.path) for file in storage.list_files(value)}
    return storage.checksum(value) if storage.is_file(value) else value


def _recorded(path: str, key: str) -> dict[str, float] | None:
    if not storage.is_file(path):
        return None
    record = storage.read_json(path)
    storage.check_version(path, record.get("format_version"), FORMAT_VERSION)
    return record["scores"] if record["fingerprint"] == key else None


def _record(path: str, key: str, scores: dict[str, float]) -> None:
    storage.write_json(path, {"format_version": FORMAT_VERSION, "fingerprint": key, "scores": scores})
