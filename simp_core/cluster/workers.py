"""How many workers to start, and what each one gets."""

import math
from dataclasses import dataclass

import ray

from simp_core.cluster.session import is_private
from simp_core.errors import InputError

_MOST_THREADS = 8
_MOST_WORKERS_PER_GPU = 16
# Ray counts resources in steps of one part in this many.
_RESOLUTION = 10_000


@dataclass(frozen=True)
class Allocation:
    """The `cpus` and `gpus` are those of one worker, and may be fractions."""

    workers: int
    cpus: float
    gpus: float

    @property
    def threads(self) -> int:
        return max(1, int(self.cpus))

    @property
    def resources(self) -> dict[str, float]:
        return {"CPU": self.cpus} | ({"GPU": self.gpus} if self.gpus else {})


def plan_workers(workers: int | None, most: int, gpus: int | None = None, share: bool = True) -> Allocation:
    """Gives one worker to each GPU or, without GPUs, to each CPU, but has no more than `most` workers.

    `gpus` may be more than the cluster has, since asking is what makes an autoscaler start their nodes. The
    default is those that it has now. With `share`, more workers than GPUs share them.
    """
    present = int(ray.cluster_resources().get("GPU", 0))
    gpus = present if gpus is None else gpus
    if gpus > present and is_private():
        raise InputError(f"--gpus {gpus}: this machine has {present}; give --address to use a cluster")
    if not gpus:
        return _on_cpus(workers, most)
    return _on_gpus(min(workers or gpus, most if share else min(most, gpus)), gpus)


def _on_gpus(workers: int, gpus: int) -> Allocation:
    """The workers of one GPU reserve one CPU between them, so that every node with a GPU has room."""
    per_gpu = math.ceil(workers / gpus)
    if per_gpu > _MOST_WORKERS_PER_GPU:
        raise InputError(f"--workers {workers} is too many: at most {_MOST_WORKERS_PER_GPU} share a GPU")
    part = _RESOLUTION // per_gpu / _RESOLUTION
    return Allocation(workers, cpus=part, gpus=part)


def _on_cpus(workers: int | None, most: int) -> Allocation:
    """Fewer workers get more threads each. A cluster without CPUs is asked for one for each worker."""
    nodes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    if not any(nodes):
        if is_private():
            raise InputError("the Ray cluster has no CPU for workers")
        return Allocation(min(workers or 1, most), cpus=1, gpus=0)
    workers = min(workers or sum(nodes), most)
    for cpus in (*range(_MOST_THREADS, 0, -1), 0.5, 0.25):
        if sum(node // cpus for node in nodes) >= workers:
            return Allocation(workers, cpus, gpus=0)
    raise InputError(f"--workers {workers} is too many for {sum(nodes)} CPUs")
