"""A training run's folder: checks before the run starts, and the finished model."""

import hashlib
from typing import Any

import torch

from simp_core import storage
from simp_core.errors import InputError
from simp_core.evaluation.testset import TestSet
from simp_core.model import folder as model_folder
from simp_core.model.pretrained import WEIGHTS
from simp_core.training.checkpoints import read_progress
from simp_core.training.recipe import Recipe
from simp_core.training.trainer import read_rules, read_schedule

FORMAT_VERSION = 1
CHECKPOINTS = "checkpoints"
_RECORD = "run.json"


def open_run(recipe: Recipe) -> Recipe:
    """Checks every input, and that earlier checkpoints belong to this recipe. Pins paths and revision."""
    recipe = recipe.anchored()
    schedule, rules = read_schedule(recipe), read_rules(recipe)
    TestSet.read(recipe.validation.source, recipe.validation.references)
    backbone = model_folder.find_backbone(recipe.model)
    weights = storage.join(backbone.folder, WEIGHTS)
    revision = backbone.revision or hashlib.sha256(storage.read_bytes(weights)).hexdigest()
    values = recipe.model_dump()
    values["model"]["backbone"]["revision"] = revision

    # Only what shapes the weights: levels, say, may be changed on a finished run.
    identity = {
        "pairs": schedule.fingerprint(),
        "rules": hashlib.sha256(repr(rules.rows.to_pydict()).encode()).hexdigest(),
        "model.backbone": [revision, recipe.model.backbone.adapter_rank],
        **{f"model.{key}": values["model"][key] for key in ("memory", "shortlist", "max_tokens")},
        **{key: values[key] for key in ("batch_size", "learning_rate", "warmup_steps", "seed")},
    }
    _record(recipe.output, identity)
    return Recipe.model_validate(values)


def _record(output: str, identity: dict[str, Any]) -> None:
    path = storage.join(output, _RECORD)
    if storage.is_file(path) and storage.is_file(
        storage.join(output, CHECKPOINTS, "checkpoint_manager_snapshot.json")
    ):
        recorded = storage.read_json(path)
        storage.check_version(path, recorded.get("format_version"), FORMAT_VERSION)
        if changed := [key for key, value in identity.items() if recorded.get(key, value) != value]:
            raise InputError(
                f"{output} holds a run with other {', '.join(changed)}; give this one another output"
            )
    storage.write_json(path, {"format_version": FORMAT_VERSION, **identity})


def export_model(recipe: Recipe, checkpoint: str) -> str:
    """Writes a checkpoint as the run's model, in half precision, and gives its folder."""
    folder = storage.join(recipe.output, "model")
    model = model_folder.new_model(recipe.model, read_rules(recipe))
    model_folder.restore_model(model, checkpoint)
    backbone = model_folder.find_backbone(recipe.model)
    if recipe.include_backbone or backbone.revision is None:
        model_folder.save_backbone(backbone, folder)
    storage.write_bytes(storage.join(folder, model_folder.CARD), _card(recipe, checkpoint).encode())
    model_folder.save_model(model, folder, torch.float16)
    return folder


def _card(recipe: Recipe, checkpoint: str) -> str:
    last = read_progress(checkpoint)["history"][-1]
    files = ", ".join(file.path.rpartition("/")[2] for file in recipe.pairs)
    return (
        "# A simp model\n\n"
        f"- Backbone: {recipe.model.backbone.name}, with adapters "
        f"of rank {recipe.model.backbone.adapter_rank}\n"
        f"- Pairs: {files}\n"
        f"- Training: {last['step']} steps of {recipe.batch_size} pairs\n"
        f"- Validation SARI during training: {last['sari']:.2f}\n"
    )
