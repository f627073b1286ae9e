"""Waits for a cluster to have room for workers, says so, and gives up after a stated time."""

import logging
import time
from typing import Any

import ray
from ray.util.placement_group import placement_group, placement_group_table, remove_placement_group

from simp_core.cluster.session import is_private
from simp_core.cluster.workers import Allocation
from simp_core.errors import JobError

WAIT_SECONDS = 1800
QUIET_SECONDS = 5
_POLL_SECONDS = 0.2
_log = logging.getLogger(__name__)


class Wait:
    """Times how long the cluster has been without room for the `least` workers that a job needs."""

    def __init__(self, allocation: Allocation, least: int = 1) -> None:
        self._allocation, self._least = allocation, least
        self._since: float | None = None
        self._said = False

    def until_placed(self) -> None:
        """Asks for every worker's resources, which starts their nodes, until the least of them are granted.

        The request ends with this process, so a job that is killed leaves no node running.
        """
        if is_private():
            return
        groups = [placement_group([self._allocation.resources]) for _ in range(self._allocation.workers)]
        try:
            while sum(placement_group_table(group)["state"] == "CREATED" for group in groups) < self._least:
                self._check(lacking=True)
                time.sleep(_POLL_SECONDS)
        finally:
            for group in groups:
                remove_placement_group(group)
        self._check(lacking=False)

    def until_finished(self, tasks: list["ray.ObjectRef[Any]"], count: int) -> list["ray.ObjectRef[Any]"]:
        """Gives `count` tasks that have finished. They may take any time while there is a node for them."""
        while True:
            finished, _ = ray.wait(tasks, num_returns=count, timeout=QUIET_SECONDS)
            if len(finished) == count:
                return list(finished)
            self._check(self._lacks_nodes())

    def notice(self) -> None:
        """Says so if nodes have been lost, for a caller whose wait Ray itself ends."""
        self._update(self._lacks_nodes())

    def error(self) -> JobError:
        return JobError(
            f"waited {WAIT_SECONDS / 60:g} minutes for {self._need()}, and {_describe_cluster()}; "
            "see `ray status` for other jobs and for nodes that failed to start. The same command resumes"
        )

    def _check(self, lacking: bool) -> None:
        if self._update(lacking) > WAIT_SECONDS:
            raise self.error()

    def _update(self, lacking: bool) -> float:
        """Gives the seconds that this wait has lasted."""
        if not lacking:
            self._since, self._said = None, False
            return 0
        self._since = self._since or time.monotonic()
        waited = time.monotonic() - self._since
        if waited >= QUIET_SECONDS and not self._said:
            self._said = True
            _log.info(
                "waiting up to %g minutes for %s; %s", WAIT_SECONDS / 60, self._need(), _describe_cluster()
            )
        return waited

    def _lacks_nodes(self) -> bool:
        total = ray.cluster_resources()
        needs = self._allocation.resources.items()
        return any(total.get(name, 0) < amount * self._least for name, amount in needs)

    def _need(self) -> str:
        workers = "a worker" if self._least == 1 else f"{self._least} workers, each"
        parts = (f"{amount:g} {name}" for name, amount in self._allocation.resources.items())
        return f"{workers} with {' and '.join(parts)}"


def _describe_cluster() -> str:
    total, free = ray.cluster_resources(), ray.available_resources()
    parts = (f"{free.get(name, 0):g} of {total.get(name, 0):g} {name}s" for name in ("CPU", "GPU"))
    return f"the cluster has {' and '.join(parts)} free"
