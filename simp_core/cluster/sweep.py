"""Runs a sweep's trainings, and then its cells, as Ray tasks: one for each GPU or CPU at a time."""

from collections.abc import Callable, Sequence
from typing import Any

import ray

from simp_core.cluster.devices import is_cuda_fault, restart, take_up_device
from simp_core.cluster.session import ray_session, root_cause
from simp_core.cluster.waiting import Wait
from simp_core.cluster.workers import Allocation, plan_workers
from simp_core.errors import InputError, JobError, SimpError
from simp_core.evaluation.testset import TestSet
from simp_core.sweeps import cells as work
from simp_core.sweeps.recipe import Sweep
from simp_core.sweeps.results import Row, write_results


def sweep(
    recipe: Sweep,
    workers: int | None = None,
    address: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    gpus: int | None = None,
) -> list[Row]:
    """Gives each cell's values and scores, and writes them. What an earlier run finished is not redone."""
    cells = list(recipe.cells())
    for test in {repr(cell.test): cell.test for cell in cells}.values():
        TestSet.read(test.source, test.references)
    trainings = list({cell.train.output: cell.train for cell in cells if cell.train}.values())
    total = len(trainings) + len(cells)
    with ray_session(address):
        allocation = plan_workers(workers, len(cells), gpus)
        names = [training.output for training in trainings]
        _run(work.train, trainings, names, allocation, lambda done: on_progress(done, total))
        names = [cell.folder for cell in cells]
        scores = _run(
            work.score, cells, names, allocation, lambda done: on_progress(len(trainings) + done, total)
        )
    rows: list[Row] = [{**found, **cell.values} for cell, found in zip(cells, scores, strict=True)]
    write_results(recipe, rows)
    return rows


def _run(
    function: Callable[[Any], Any],
    items: Sequence[Any],
    names: Sequence[str],
    allocation: Allocation,
    on_progress: Callable[[int], None],
) -> list[Any]:
    """An item that fails does not stop the others."""
    task = _task(allocation)
    wait, waiting = Wait(allocation), list(enumerate(items))
    if waiting:
        wait.until_placed()
    running: dict[ray.ObjectRef[Any], int] = {}
    results, failures = {}, {}
    while waiting or running:
        while waiting and len(running) < allocation.workers:
            index, item = waiting.pop(0)
            running[task.remote(function, item, allocation)] = index
        [finished] = wait.until_finished(list(running), 1)
        index = running.pop(finished)
        try:
            results[index] = ray.get(finished)
        except ray.exceptions.RayError as error:
            failures[index] = root_cause(error)
        on_progress(len(results))
    if failures:
        cause = failures[min(failures)]
        reason = str(cause) if isinstance(cause, SimpError) else repr(cause)
        raise (InputError if isinstance(cause, InputError) else JobError)(
            f"{names[min(failures)]}: {reason} ({len(failures)} of {len(items)} failed; the others are kept)"
        )
    return [results[index] for index in range(len(items))]


def _task(allocation: Allocation) -> Any:
    """Ray gives each call a new process only if the GPUs are named here, and not through `options`.

    A process that was used again would stay on its first GPU, whichever one Ray gave it next.
    """
    return ray.remote(num_cpus=allocation.cpus, num_gpus=allocation.gpus)(_call)


def _call(function: Callable[[Any], Any], item: Any, allocation: Allocation) -> Any:
    take_up_device(allocation)
    try:
        return function(item)
    except RuntimeError as error:
        if is_cuda_fault(error):
            restart()
        raise
