"""Runs a corpus job's work on Ray: shards on Ray Data actors, and the rest as tasks."""

import logging
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
import ray
from pydantic import TypeAdapter

from simp_core.cluster.devices import DeviceError, OnDevice, restart, take_up_device
from simp_core.cluster.session import ray_session, root_cause
from simp_core.cluster.waiting import Wait
from simp_core.cluster.workers import Allocation, plan_workers
from simp_core.corpus.setup import Setup
from simp_core.corpus.tasks import Item, Value
from simp_core.corpus.worker import Outcome, ShardTask, Work, Worker
from simp_core.errors import InputError, JobError, SimpError
from simp_core.results import Rewriter

_TASK, _OUTCOME = TypeAdapter(ShardTask), TypeAdapter(Outcome)
# A run ends if no shard does for this long, plus the time of its largest shard at this slowest speed.
_PATIENCE_SECONDS = 1800
_SLOWEST_BYTES_PER_SECOND = 50
_TASKS_AT_ONCE = 64


@dataclass(frozen=True)
class _Shared:
    make_rewriter: Callable[[], Rewriter]
    work: Work
    allocation: Allocation


class _Actor:
    """Maps the model from the object store once, then reads, simplifies and writes shards."""

    def __init__(self, reference: "ray.ObjectRef[_Shared]") -> None:
        self._shared = ray.get(reference)
        self._worker = Worker(self._shared.work, partial(OnDevice, self._shared.make_rewriter))

    def __call__(self, batch: pa.Table) -> pa.Table:
        return pa.Table.from_pylist([self._run(task) for task in batch["task"].to_pylist()])

    def _run(self, task: bytes) -> dict[str, Any]:
        # An expected failure travels as a value: Ray would print its traceback.
        try:
            take_up_device(self._shared.allocation)
            outcome = self._worker.run(_TASK.validate_json(task))
        except DeviceError:
            restart()
        except (SimpError, OSError) as error:
            return {"outcome": b"", "error": str(error), "in_input": isinstance(error, InputError)}
        return {"outcome": _OUTCOME.dump_json(outcome), "error": "", "in_input": False}


class RayScheduler(ExitStack):
    """Joins or starts Ray only when there is work for it, and leaves it on exit."""

    def __init__(
        self, workers: int | None = None, address: str | None = None, gpus: int | None = None
    ) -> None:
        super().__init__()
        self._workers, self._address, self._gpus = workers, address, gpus

    def map(self, function: Callable[[Item], Value], items: Sequence[Item], /) -> list[Value]:
        with self._on_ray():
            shared = ray.put(function)
            tasks = [_call.remote(shared, item) for item in items]
            wait, running = Wait(Allocation(1, cpus=1, gpus=0)), tasks
            values: dict[ray.ObjectRef[Any], Value] = {}
            while running:
                # In small groups, so that a task that fails stops the run early.
                finished = wait.until_finished(running, min(len(running), _TASKS_AT_ONCE))
                values.update(zip(finished, ray.get(finished), strict=True))
                running = [task for task in running if task not in values]
            return [values[task] for task in tasks]

    def simplify(
        self, setup: Setup, work: Work, tasks: Sequence[ShardTask]
    ) -> Generator[Outcome, None, None]:
        if not tasks:
            return
        make_rewriter = setup.load()
        with self._on_ray():
            allocation = plan_workers(self._workers, len(tasks), self._gpus)
            Wait(allocation).until_placed()
            reference = ray.put(_Shared(make_rewriter, work, allocation))
            del make_rewriter
            results = _dataset(tasks).map_batches(
                _Actor,
                batch_size=1,
                batch_format="pyarrow",
                compute=ray.data.ActorPoolStrategy(size=allocation.workers, max_tasks_in_flight_per_actor=1),
                fn_constructor_args=(reference,),
                num_cpus=allocation.cpus,
                num_gpus=allocation.gpus,
            )
            for batch in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
                for row in pa.table(batch).to_pylist():
                    if row["error"]:
                        raise (InputError if row["in_input"] else JobError)(row["error"])
                    yield _OUTCOME.validate_json(row["outcome"])

    @contextmanager
    def _on_ray(self) -> Iterator[None]:
        self.enter_context(ray_session(self._address))
        from ray.data.exceptions import ExecutionTimeoutError  # Ray Data reads the session's settings.

        try:
            yield
        except ExecutionTimeoutError as error:
            raise JobError(
                f"no shard was finished for over {_PATIENCE_SECONDS // 60} minutes; see `ray status` for "
                "whether the cluster has workers. The same command resumes"
            ) from error
        except ray.exceptions.RayError as error:
            cause = root_cause(error)
            if isinstance(cause, SimpError):
                raise (InputError if isinstance(cause, InputError) else JobError)(str(cause)) from None
            raise JobError(f"the run stopped: {cause!r}; the same command resumes it") from error


@ray.remote
def _call(function: Callable[[Any], Any], item: Any) -> Any:
    return function(item)


def _dataset(tasks: Sequence[ShardTask]) -> "ray.data.Dataset":
    """It holds descriptions of shards, not rows: Ray's readers and writers lose order and can double rows."""
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    items = [{"task": _TASK.dump_json(task)} for task in tasks]
    dataset = ray.data.from_items(items, override_num_blocks=len(items))
    dataset.context.enable_progress_bars = False
    dataset.context.print_on_execution_start = False
    largest = max(task.shard.text_bytes for task in tasks)
    dataset.context.execution_no_progress_timeout_s = _PATIENCE_SECONDS + largest / _SLOWEST_BYTES_PER_SECOND
    return dataset
