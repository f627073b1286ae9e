"""How a run hands out independent pieces of work."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


class Mapper(Protocol):
    def __call__(self, function: Callable[[Item], Value], items: Sequence[Item], /) -> list[Value]:
        """The function's value for each item. It may run elsewhere, and more than once."""


def in_turn(function: Callable[[Item], Value], items: Sequence[Item], /) -> list[Value]:
    return [function(item) for item in items]


def in_threads(function: Callable[[Item], Value], items: Sequence[Item], /) -> list[Value]:
    """For work that waits on storage."""
    pool = ThreadPoolExecutor(16)
    try:
        return list(pool.map(function, items))
    finally:
        pool.shutdown(cancel_futures=True)


def in_groups(items: Sequence[Item], size: Callable[[Item], float], limit: float) -> list[list[Item]]:
    """Runs of neighbours, each closed once it reaches the limit."""
    groups: list[list[Item]] = []
    used = limit
    for item in items:
        if used >= limit:
            groups.append([])
            used = 0
        groups[-1].append(item)
        used += size(item)
    return groups
