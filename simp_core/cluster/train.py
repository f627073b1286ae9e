"""Data-parallel training on Ray Train."""

import logging
import math
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures import wait as wait_for_futures
from dataclasses import dataclass
from typing import Any

import ray
import ray.train
import ray.train.torch
from ray.train.v2._internal.exceptions import WorkerGroupStartupTimeoutError
from ray.train.v2.api.config import FailureConfig
from ray.util.queue import Empty, Queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from simp_core.cluster import waiting
from simp_core.cluster.devices import take_up_device
from simp_core.cluster.rendezvous import torch_config
from simp_core.cluster.session import ray_session, root_cause
from simp_core.cluster.waiting import Wait
from simp_core.cluster.workers import Allocation, plan_workers
from simp_core.errors import InputError, JobError, SimpError
from simp_core.io import storage
from simp_core.training.checkpoints import open_checkpoint, read_progress, save_checkpoint
from simp_core.training.loop import Event, is_due_checkpoint, run_steps
from simp_core.training.recipe import Recipe
from simp_core.training.run import CHECKPOINTS, START, export_model, open_run
from simp_core.training.trainer import Trainer

# Ray Train waits this long for its workers' resources, and then tries again.
_START_SECONDS = 60
_LAST_EVENTS_SECONDS = 5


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
    gpus: int | None = None,
) -> Trained:
    """Trains, or resumes the run in `recipe.output`, and exports its model."""
    if workers and gpus and workers > gpus:
        raise InputError(f"--workers {workers} is more than --gpus {gpus}: training cannot share a GPU")
    recipe = open_run(recipe)
    if workers and workers > recipe.batch_size:
        raise InputError(f"--workers {workers} is more than batch_size {recipe.batch_size}")
    with tempfile.TemporaryDirectory() as scratch, ray_session(address):
        allocation = plan_workers(workers, recipe.batch_size, gpus, share=False)
        result = _fit(recipe, allocation, scratch, on_event)
    last = result.checkpoint
    chosen = result.get_best_checkpoint("sari", "max") if recipe.keep == "best" else last
    last_folder, folder = _folder(recipe, last), _folder(recipe, chosen)
    return Trained(
        export_model(recipe, folder), read_progress(folder)["step"], read_progress(last_folder)["history"]
    )


def _fit(recipe: Recipe, allocation: Allocation, scratch: str, on_event: Callable[[Event], None]) -> Any:
    logging.getLogger("ray.train").setLevel(logging.ERROR)
    wait = Wait(allocation, least=allocation.workers)
    wait.until_placed()
    events = event_queue()
    filesystem, path = storage.locate(recipe.output)
    trainer = ray.train.torch.TorchTrainer(
        _work,
        train_loop_config={"recipe": recipe, "events": events, "allocation": allocation},
        torch_config=torch_config(scratch),
        scaling_config=ray.train.ScalingConfig(
            num_workers=allocation.workers,
            use_gpu=bool(allocation.gpus),
            resources_per_worker={"CPU": allocation.cpus},
        ),
        run_config=ray.train.RunConfig(
            name=CHECKPOINTS,
            storage_path=path,
            storage_filesystem=filesystem,
            failure_config=FailureConfig(
                max_failures=recipe.restarts,
                controller_failure_limit=math.ceil(waiting.WAIT_SECONDS / _START_SECONDS) - 1,
            ),
            # Ray keeps the latest checkpoint besides the best.
            checkpoint_config=ray.train.CheckpointConfig(num_to_keep=2, checkpoint_score_attribute="sari"),
        ),
    )
    relay, ended = ThreadPoolExecutor(1), threading.Event()
    relayed = relay.submit(_relay, events, on_event, wait, ended)
    try:
        result = trainer.fit()
    except SystemExit:
        raise KeyboardInterrupt from None  # Ray answers Ctrl-C with exit code 0, as if the run had finished.
    except ray.train.TrainingFailedError as error:
        cause = root_cause(error)
        if isinstance(cause, SimpError):
            raise cause from None
        if isinstance(cause, WorkerGroupStartupTimeoutError):
            raise wait.error() from error
        raise JobError(f"training stopped: {cause!r}; the same command resumes it") from error
    finally:
        ended.set()
        wait_for_futures([relayed], timeout=_LAST_EVENTS_SECONDS)
        relay.shutdown(wait=False)
    relayed.result()
    events.shutdown()
    return result


def event_queue() -> Queue:
    """It lives on the driver's node, so that it outlasts any worker's."""
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    return Queue(actor_options={"num_cpus": 0, "scheduling_strategy": here})


def _relay(events: Queue, on_event: Callable[[Event], None], wait: Wait, ended: threading.Event) -> None:
    while True:
        was_ended = ended.is_set()
        try:
            event = events.get(timeout=0.5)
        except Empty:
            if was_ended:
                return
            wait.notice()
        else:
            on_event(event)


def _work(config: dict[str, Any]) -> None:
    recipe: Recipe = config["recipe"]
    take_up_device(config["allocation"])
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
