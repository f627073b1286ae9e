"""A run's steps and validations, on Ray Train's workers or in one process."""

from collections.abc import Iterator
from typing import Any

import torch

from simp_core.io import storage
from simp_core.training.checkpoints import open_checkpoint, save_checkpoint
from simp_core.training.curves import Curves
from simp_core.training.recipe import Recipe
from simp_core.training.run import CHECKPOINTS, START, export_model, open_run, saved_steps
from simp_core.training.trainer import Trainer

Event = dict[str, Any]
"""After each step: `step`, `loss` and perhaps `critic`. After each validation also `sari`."""


def run_steps(trainer: Trainer, history: list[Event], leader: bool = True) -> Iterator[Event]:
    """Trains to the recipe's last step. Each validation is added to `history`, and is due a checkpoint."""
    recipe = trainer.recipe
    curves, losses = Curves(recipe.output), []
    while trainer.step < recipe.steps:
        event: Event = {**trainer.train_step(), "step": trainer.step}
        losses.append(event["loss"])
        curves.add(dict(event))
        if trainer.step % recipe.checkpoint_every == 0 or trainer.step == recipe.steps:
            event |= {"loss": sum(losses) / len(losses), "sari": trainer.validate()}
            history.append(event)
            losses.clear()
            curves.add({"step": trainer.step, "sari": event["sari"]})
            if leader:
                curves.save(trainer.step)
        yield event


def train_alone(recipe: Recipe) -> str:
    """Trains or resumes in this process, as one of many small runs does. Gives the model's folder."""
    recipe = open_run(recipe)

    def folder(step: int) -> str:
        return storage.join(recipe.output, *((CHECKPOINTS, f"step-{step:07d}") if step else (START,)))

    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    trainer, history = open_checkpoint(recipe, folder(max(saved_steps(recipe.output), default=0)), device)
    for event in run_steps(trainer, history):
        if "sari" in event:
            save_checkpoint(trainer, folder(trainer.step), history)
    kept = max(history, key=lambda event: event["sari" if recipe.keep == "best" else "step"])
    return export_model(recipe, folder(kept["step"]))
