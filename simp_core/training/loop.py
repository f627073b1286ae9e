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
"""After each step: `step`, `loss` and perhaps `critic`. After each validation, and at step 0, also `sari`
and `validation_loss`."""


def run_steps(trainer: Trainer, history: list[Event], leader: bool = True) -> Iterator[Event]:
    """Trains to the recipe's last step. Each validation is added to `history`."""
    recipe = trainer.recipe
    curves, losses = Curves(recipe.output), []
    if trainer.step == 0:
        start: Event = {"loss": trainer.next_loss(), "step": 0, **_validate(trainer)}
        history.append(start)
        curves.add(start)
        yield start
    while trainer.step < recipe.steps:
        event: Event = {**trainer.train_step(), "step": trainer.step}
        losses.append(event["loss"])
        curves.add(dict(event))
        if trainer.step % recipe.checkpoint_every == 0 or trainer.step == recipe.steps:
            scores = _validate(trainer)
            event |= {"loss": sum(losses) / len(losses), **scores}
            history.append(event)
            losses.clear()
            curves.add({"step": trainer.step, **scores})
            if leader:
                curves.save(trainer.step)
        yield event


def _validate(trainer: Trainer) -> dict[str, float]:
    return {"sari": trainer.validate(), "validation_loss": trainer.validation_loss()}


def is_due_checkpoint(event: Event) -> bool:
    """Every validation is, but for that of step 0, whose model is the run's start."""
    return "sari" in event and event["step"] > 0


def train_alone(recipe: Recipe) -> str:
    """Trains or resumes in this process, as one of many small runs does. Gives the model's folder."""
    recipe = open_run(recipe)

    def folder(step: int) -> str:
        return storage.join(recipe.output, *((CHECKPOINTS, f"step-{step:07d}") if step else (START,)))

    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    trainer, history = open_checkpoint(recipe, folder(max(saved_steps(recipe.output), default=0)), device)
    for event in run_steps(trainer, history):
        if is_due_checkpoint(event):
            save_checkpoint(trainer, folder(trainer.step), history)
    kept = max(
        filter(is_due_checkpoint, history),
        key=lambda event: event["sari" if recipe.keep == "best" else "step"],
    )
    return export_model(recipe, folder(kept["step"]))
