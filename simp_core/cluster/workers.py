"""How many workers to start, and what each one gets."""

from dataclasses import dataclass

import ray
from ray._private.state import state

from simp_core.errors import InputError

_MOST_THREADS = 8
# For an autoscaler without a limit.
_MOST_GPUS = 64


@dataclass(frozen=True)
class Layout:
    workers: int
    cpus: float
    gpus: int

    @property
    def threads(self) -> int:
        return max(1, int(self.cpus))


def plan_workers(workers: int | None, most: int) -> Layout:
    """One worker for each GPU or, without GPUs, for each CPU. Fewer workers get more threads each.

    GPUs that an autoscaler could add count too: asking for them is what makes it start their nodes.
    """
    possible = state.get_max_resources_from_cluster_config() or {}
    if gpus := int(max(ray.cluster_resources().get("GPU", 0), possible.get("GPU", 0))):
        return Layout(min(workers or _MOST_GPUS, gpus, most), cpus=1, gpus=1)
    nodes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    if not any(nodes):
        raise InputError("the Ray cluster has no CPU for workers")
    workers = min(workers or sum(nodes), most)
    for cpus in (*range(_MOST_THREADS, 0, -1), 0.5, 0.25):
        if sum(node // cpus for node in nodes) >= workers:
            return Layout(workers, cpus, gpus=0)
    raise InputError(f"--workers {workers} is too many for {sum(nodes)} CPUs")
