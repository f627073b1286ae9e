"""Which pairs each step shows. That depends only on the seed and the step, so a run resumes anywhere."""

import hashlib
import math
import random
from collections.abc import Iterator, Sequence
from typing import Protocol

from simp_core.errors import InputError
from simp_core.pairs.files import Pair

# Batches are cut from this many at once, sorted by length, which keeps padding low.
_BATCHES_PER_POOL = 32
WINDOW_PAIRS = 300_000


class Pairs(Protocol):
    """A corpus whose rows can be read in parts."""

    def __len__(self) -> int: ...
    def read(self, rows: range) -> list[Pair]: ...


class Schedule:
    """Streams the corpora through windows. Each window holds the same share of every corpus and is shuffled
    whole; an epoch visits the windows in a random order."""

    def __init__(self, corpora: Sequence[tuple[Pairs, float]], batch_size: int, seed: int) -> None:
        self._corpora = [(pairs, weight) for pairs, weight in corpora if len(pairs)]
        self._batch_size, self._seed = batch_size, seed
        self._windows = max(1, math.ceil(sum(len(pairs) for pairs, _ in self._corpora) / WINDOW_PAIRS))
        self._steps = [
            sum(round(len(self._span(pairs, window)) * weight) for pairs, weight in self._corpora)
            // batch_size
            for window in range(self._windows)
        ]
        if not sum(self._steps):
            size = sum(round(len(pairs) * weight) for pairs, weight in self._corpora)
            raise InputError(f"an epoch has {size} pairs, fewer than batch_size {batch_size}")
        self._planned = (-1, -1)
        self._batches: list[list[Pair]] = []

    def pairs(self) -> Iterator[Pair]:
        for pairs, _ in self._corpora:
            for window in range(self._windows):
                yield from pairs.read(self._span(pairs, window))

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr([(len(pairs), weight) for pairs, weight in self._corpora]).encode())
        for pair in self.pairs():
            digest.update(repr(pair).encode())
        return digest.hexdigest()

    def batch(self, step: int) -> list[Pair]:
        epoch, index = divmod(step, sum(self._steps))
        order = random.Random(f"{self._seed} {epoch} windows").sample(range(self._windows), self._windows)
        for window in order:
            if index < self._steps[window]:
                break
            index -= self._steps[window]
        if self._planned != (epoch, window):
            generator = random.Random(f"{self._seed} {epoch * self._windows + window}")
            self._planned, self._batches = (epoch, window), self._plan(window, generator)
        return self._batches[index]

    def _span(self, pairs: Pairs, window: int) -> range:
        return range(window * len(pairs) // self._windows, (window + 1) * len(pairs) // self._windows)

    def _plan(self, window: int, generator: random.Random) -> list[list[Pair]]:
        drawn: list[Pair] = []
        for source, weight in self._corpora:
            if pairs := source.read(self._span(source, window)):
                repeats, rest = divmod(round(len(pairs) * weight), len(pairs))
                drawn += pairs * repeats + generator.sample(pairs, rest)
        generator.shuffle(drawn)
        del drawn[self._steps[window] * self._batch_size :]
        batches = []
        pool_size = self._batch_size * _BATCHES_PER_POOL
        for start in range(0, len(drawn), pool_size):
            pool = sorted(drawn[start : start + pool_size], key=lambda pair: max(map(len, pair)))
            batches += [pool[i : i + self._batch_size] for i in range(0, len(pool), self._batch_size)]
        generator.shuffle(batches)
        return batches
