"""A checkpoint is a model folder plus the optimiser's state and the run's progress."""

from typing import Any

import torch

from simp_core.io import storage
from simp_core.model.folder import OPTIMIZER
from simp_core.model.saving import open_model, save_model
from simp_core.model.tensors import read_tensors, write_tensors
from simp_core.training.backbone import recipe_backbone
from simp_core.training.recipe import Recipe
from simp_core.training.trainer import Trainer

FORMAT_VERSION = 1
PROGRESS = "progress.json"


def save_checkpoint(trainer: Trainer, folder: str, history: list[dict[str, Any]]) -> None:
    write_tensors(storage.join(folder, OPTIMIZER), trainer.optimizer.state())
    save_model(trainer.model, folder)
    progress = {"format_version": FORMAT_VERSION, "step": trainer.step, "history": history}
    storage.write_json(storage.join(folder, PROGRESS), progress)


def read_progress(folder: str) -> dict[str, Any]:
    """The checkpoint's `step`, and in `history` the step, loss and SARI of each validation so far."""
    path = storage.join(folder, PROGRESS)
    progress = storage.read_json(path)
    storage.check_version(path, progress.get("format_version"), FORMAT_VERSION)
    return progress


def open_checkpoint(
    recipe: Recipe, folder: str, device: torch.device
) -> tuple[Trainer, list[dict[str, Any]]]:
    """A trainer that stands where the checkpoint was saved, and the history."""
    progress = read_progress(folder)
    trainer = Trainer(recipe, open_model(folder, recipe.model, recipe_backbone(recipe)).to(device))
    trainer.step = progress["step"]
    trainer.optimizer.restore(read_tensors(storage.join(folder, OPTIMIZER)))
    return trainer, progress["history"]
