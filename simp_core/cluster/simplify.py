"""Simplifies a corpus on Ray Data actors."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import ray
import torch
from pydantic import TypeAdapter

from simp_core.cluster.session import ray_session, root_cause
from simp_core.cluster.workers import Layout, plan_workers
from simp_core.corpus.job import Job, ShardWork
from simp_core.corpus.shards import Counts, Shard
from simp_core.errors import InputError, JobError, SimpError
from simp_core.model.folder import ModelParts, read_model
from simp_core.options import Options
from simp_core.simplifier import neural_rewriter

_SHARD, _COUNTS = TypeAdapter(Shard), TypeAdapter(Counts)


@dataclass(frozen=True)
class _Setup:
    parts: ModelParts
    options: Options
    work: ShardWork
    threads: int


class _Actor:
    """Maps the model from the object store once, then reads, simplifies and writes shards."""

    def __init__(self, reference: "ray.ObjectRef[_Setup]") -> None:
        self._setup = ray.get(reference)
        self._rewriter = neural_rewriter(self._setup.parts, self._setup.options)

    def __call__(self, batch: pa.Table) -> pa.Table:
        torch.set_num_threads(self._setup.threads)
        torch.set_flush_denormal(True)
        return pa.Table.from_pylist([self._run(shard) for shard in batch["shard"].to_pylist()])

    def _run(self, shard: bytes) -> dict[str, Any]:
        # An expected failure travels as a value: Ray would print its traceback.
        try:
            counts = self._setup.work.run(_SHARD.validate_json(shard), self._rewriter)
        except (SimpError, OSError) as error:
            return {"counts": b"", "error": str(error), "bad_input": isinstance(error, InputError)}
        return {"counts": _COUNTS.dump_json(counts), "error": "", "bad_input": False}


def simplify_corpus(
    job: Job,
    options: Options,
    workers: int | None = None,
    address: str | None = None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Counts:
    """Writes the job's pending shards and completes its output. With none pending, Ray is not started."""
    if not job.pending:
        job.begin()
    else:
        parts = read_model(options.model)
        with ray_session(address):
            layout = plan_workers(workers, most=len(job.pending))
            reference = ray.put(_Setup(parts, options, job.work, layout.threads))
            del parts
            job.begin()
            on_progress(job.counts.rows, job.rows)
            for counts in _run_shards(job.pending, reference, layout):
                job.record(counts)
                on_progress(job.counts.rows, job.rows)
    job.finish()
    return job.counts


def _run_shards(shards: list[Shard], reference: "ray.ObjectRef[_Setup]", layout: Layout) -> Iterator[Counts]:
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    # The dataset holds descriptions of shards, not rows: Ray's own readers and writers lose order and
    # can double rows.
    items = [{"shard": _SHARD.dump_json(shard)} for shard in shards]
    dataset = ray.data.from_items(items, override_num_blocks=len(items))
    dataset.context.enable_progress_bars = False
    dataset.context.print_on_execution_start = False
    results = dataset.map_batches(
        _Actor,
        batch_size=1,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=layout.workers, max_tasks_in_flight_per_actor=1),
        fn_constructor_args=(reference,),
        num_cpus=layout.cpus,
        num_gpus=layout.gpus,
    )
    try:
        for row in results.iter_rows():
            if row["error"]:
                raise (InputError if row["bad_input"] else JobError)(row["error"])
            yield _COUNTS.validate_json(row["counts"])
    except ray.exceptions.RayError as error:
        raise JobError(f"the run stopped: {root_cause(error)!r}; the same command resumes it") from error
