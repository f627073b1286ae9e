"""A training run's folder: checks before the run starts, and the finished model."""

import logging
import re
from typing import Any

import torch

from simp_core.errors import InputError
from simp_core.evaluation.testset import TestSet
from simp_core.io import storage
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model import folder as model_folder
from simp_core.model.checksums import crc32
from simp_core.model.description import PretrainedSettings
from simp_core.model.saving import open_model, save_model
from simp_core.training.backbone import backbone_revision, recipe_backbone
from simp_core.training.checkpoints import PROGRESS, read_progress, save_checkpoint
from simp_core.training.data import read_data
from simp_core.training.recipe import Recipe
from simp_core.training.start import first_model, seen_words
from simp_core.training.trainer import Trainer

_log = logging.getLogger(__name__)
FORMAT_VERSION = 1
CHECKPOINTS, START, RECORD = "checkpoints", "start", "run.json"
# What shapes the weights. Levels or precision, say, may be changed on a run that has begun.
_FIXED = (
    "batch_size",
    "critic",
    "hide_words",
    "label_smoothing",
    "optimizer",
    "learning_rate",
    "warmup_steps",
    "decay",
    "max_gradient_norm",
    "seed",
)
_FIXED_IN_MODEL = ("language", "memory", "controls", "names", "shortlist", "max_tokens")


class OtherRunError(InputError):
    """The output holds checkpoints that were trained on other data, or in another way."""


def open_run(recipe: Recipe) -> Recipe:
    """Checks every input, and that earlier checkpoints belong to this recipe. Pins paths and revision.

    A new run gets its checkpoint of step 0, so that all workers start with one vocabulary and model.
    """
    recipe = recipe.anchored()
    schedule, validation = read_data(recipe)
    if recipe.vocabulary:
        Vocabulary.read(recipe.vocabulary)
    values = recipe.model_dump()
    if revision := backbone_revision(recipe):
        values["model"]["backbone"]["revision"] = revision
    recipe = Recipe.model_validate(values)
    identity = {
        "pairs": schedule.fingerprint(),
        "rules": recipe.rules and storage.checksum(recipe.rules),
        "start_from": recipe.start_from
        and model_folder.trained_fingerprint(model_folder.find_model(recipe.start_from)),
        "word_vectors": recipe.word_vectors and recipe.word_vectors.rpartition("/")[2],
        "model.backbone": recipe.model.backbone.model_dump(exclude={"name"}),
        **{f"model.{key}": values["model"][key] for key in _FIXED_IN_MODEL},
        **{key: values[key] for key in _FIXED},
    }
    # Only a run's start needs the vectors, so it resumes without their file.
    if recipe.word_vectors and storage.is_file(recipe.word_vectors):
        identity["word_vectors content"] = crc32(recipe.word_vectors)
    record = storage.join(recipe.output, RECORD)
    if storage.is_file(record) and saved_steps(recipe.output):
        _check_identity(record, identity)
    else:
        save_checkpoint(Trainer(recipe, first_model(recipe)), storage.join(recipe.output, START), [])
        storage.write_json(record, {"format_version": FORMAT_VERSION, **identity})
    if not recipe.validation:
        _save_held_out(validation, recipe.output)
    return recipe


def _save_held_out(validation: TestSet, output: str) -> None:
    """Writes the pairs as `simp evaluate` takes them."""
    targets = [references[0] for references in validation.references]
    for name, lines in [("held-out.source", validation.sources), ("held-out.target", targets)]:
        storage.write_bytes(storage.join(output, name), "".join(f"{line}\n" for line in lines).encode())
    _log.info("%s: holds the %d pairs that are held out", storage.join(output, "held-out.*"), len(targets))


def saved_steps(output: str) -> list[int]:
    """The steps that have a whole checkpoint."""
    folder = storage.join(output, CHECKPOINTS)
    files = storage.list_files(folder) if storage.is_folder(folder) else []
    return [int(found[1]) for file in files if (found := re.fullmatch(rf"step-(\d+)/{PROGRESS}", file.name))]


def _check_identity(path: str, identity: dict[str, Any]) -> None:
    recorded = storage.read_json(path)
    storage.check_version(path, recorded.get("format_version"), FORMAT_VERSION)
    # A record without the key is of a run that had no smoothing.
    recorded.setdefault("label_smoothing", 0)
    if changed := [key for key, value in identity.items() if recorded.get(key, value) != value]:
        output = path.rpartition("/")[0]
        raise OtherRunError(
            f"{output} holds a run with other {', '.join(changed)}; give this one another output"
        )


def export_model(recipe: Recipe, checkpoint: str) -> str:
    """Writes a checkpoint as the run's model, in half precision, and gives its folder."""
    folder = storage.join(recipe.output, "model")
    backbone = recipe_backbone(recipe)
    if backbone and (recipe.include_backbone or backbone.revision is None):
        model_folder.save_backbone(backbone, folder)
    core = Vocabulary.read(recipe.vocabulary) if recipe.vocabulary else None
    model_folder.save_words(core, folder, model_folder.VOCABULARY)
    seen = seen_words(recipe) if recipe.hide_words and not backbone else None
    model_folder.save_words(seen, folder, model_folder.SEEN)
    storage.write_bytes(storage.join(folder, model_folder.CARD), _card(recipe, checkpoint).encode())
    model = open_model(checkpoint, recipe.model, backbone)
    save_model(model, folder, torch.float16)
    return folder


def _card(recipe: Recipe, checkpoint: str) -> str:
    history, backbone = read_progress(checkpoint)["history"], recipe.model.backbone
    first, last = history[0], history[-1]
    before = f", from {first['sari']:.2f} at step 0" if first["step"] == 0 else ""
    files = ", ".join(file.path.rpartition("/")[2] for file in recipe.pairs)
    network = (
        f"{backbone.name}, with adapters of rank {backbone.adapter_rank}"
        if isinstance(backbone, PretrainedSettings)
        else f"{backbone.kind} of {backbone.layers} layers and width {backbone.width}, from scratch"
    )
    return (
        "# A simp model\n\n"
        f"- Backbone: {network}\n"
        f"- Pairs: {files}\n"
        f"- Training: {last['step']} steps of {recipe.batch_size} pairs\n"
        f"- Validation SARI during training: {last['sari']:.2f}{before}\n"
    )
