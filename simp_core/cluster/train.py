"""Data-parallel training on Ray Train."""

import logging
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import ray
import ray.train
import ray.train.torch
import torch
from ray.util.queue import Queue

from simp_core.cluster.rendezvous import torch_config
from simp_core.cluster.session import ray_session, root_cause
from simp_core.cluster.workers import Layout, plan_workers
from simp_core.errors import InputError, JobError, SimpError
from simp_core.io import storage
from simp_core.training.checkpoints import open_checkpoint, read_progress, save_checkpoint
from simp_core.training.loop import Event, is_due_checkpoint, run_steps
from simp_core.training.recipe import Recipe
from simp_core.training.run import CHECKPOINTS, START, export_model, open_run
from simp_core.training.trainer import Trainer


@dataclass(frozen=True)
class Trained:
    model: str
    step: int
    history: list[Event]


def train(
    recipe: Recipe,
    workers: int | None = None,
    address: str | None = None,
    on_event: Callable[[Event], None] = lambda event: None,
) -> Trained:
    """Trains, or resumes the run in `recipe.output`, and exports its model."""
    recipe = open_run(recipe)
    if workers and workers > recipe.batch_size:
        raise InputError(f"--workers {workers} is more than batch_size {recipe.batch_size}")
    with tempfile.TemporaryDirectory() as scratch, ray_session(address):
        result = _fit(recipe, plan_workers(workers, most=recipe.batch_size), scratch, on_event)
    last = result.checkpoint
    chosen = result.get_best_checkpoint("sari", "max") if recipe.keep == "best" else last
    last_folder, folder = _folder(recipe, last), _folder(recipe, chosen)
    return Trained(
        export_model(recipe, folder), read_progress(folder)["step"], read_progress(last_folder)["history"]
    )


def _fit(recipe: Recipe, layout: Layout, scratch: str, on_event: Callable[[Event], None]) -> Any:
    logging.getLogger("ray.train").setLevel(logging.ERROR)
    events = Queue(actor_options={"num_cpus": 0})
    filesystem, path = storage.locate(recipe.output)
    trainer = ray.train.torch.TorchTrainer(
        _work,
        train_loop_config={"recipe": recipe, "events": events, "threads": layout.threads},
        torch_config=torch_config(scratch),
        scaling_config=ray.train.ScalingConfig(
            num_workers=layout.workers, use_gpu=bool(layout.gpus), resources_per_worker={"CPU": layout.cpus}
        ),
        run_config=ray.train.RunConfig(
            name=CHECKPOINTS,
            storage_path=path,
            storage_filesystem=filesystem,
            failure_config=ray.train.FailureConfig(max_failures=recipe.restarts),
            # Ray keeps the latest checkpoint besides the best.
            checkpoint_config=ray.train.CheckpointConfig(num_to_keep=2, checkpoint_score_attribute="sari"),
        ),
    )
    relay = ThreadPoolExecutor(1)
    relayed = relay.submit(_relay, events, on_event)
    try:
        return trainer.fit()
    except ray.train.TrainingFailedError as error:
        cause = root_cause(error)
        if isinstance(cause, SimpError):
            raise cause from None
        raise JobError(f"training stopped: {cause!r}; the same command resumes it") from error
    finally:
        events.put(None)
        relayed.result()
        relay.shutdown()
        events.shutdown()


def _relay(events: Queue, on_event: Callable[[Event], None]) -> None:
    while (event := events.get()) is not None:
        on_event(event)


def _work(config: dict[str, Any]) -> None:
    recipe: Recipe = config["recipe"]
    torch.set_flush_denormal(True)  # Sharp attention makes denormal gradients, which are slow on a CPU.
    torch.set_num_threads(config["threads"])
    leader = ray.train.get_context().get_world_rank() == 0
    checkpoint = ray.train.get_checkpoint()
    folder = _folder(recipe, checkpoint) if checkpoint else storage.join(recipe.output, START)
    trainer, history = open_checkpoint(recipe, folder, ray.train.torch.get_device())

    for event in run_steps(trainer, history, leader):
        if is_due_checkpoint(event):
            _report(trainer, history, leader)
        if leader:
            config["events"].put(event)


def _folder(recipe: Recipe, checkpoint: ray.train.Checkpoint) -> str:
    return storage.join(recipe.output, CHECKPOINTS, checkpoint.path.rpartition("/")[2])


def _report(trainer: Trainer, history: list[Event], leader: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        if leader:
            save_checkpoint(trainer, folder, history)
        checkpoint = ray.train.Checkpoint.from_directory(folder) if leader else None
        ray.train.report(history[-1], checkpoint, checkpoint_dir_name=f"step-{trainer.step:07d}")
