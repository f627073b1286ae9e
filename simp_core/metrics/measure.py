"""A corpus score is a function of summed per-sentence statistics, so it can be resampled cheaply."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Measure:
    """`statistics` is [sentences, k]. `score` maps their sums, [..., k], to named scores, each [...]."""

    signature: str
    statistics: Floats
    score: Callable[[Floats], dict[str, Floats]]

    def scores(self) -> dict[str, float]:
        return {name: float(value) for name, value in self.score(self.statistics.sum(0)).items()}


def ratio(part: Floats, whole: Floats) -> Floats:
    """With 0/0 = 0."""
    return part / np.where(whole == 0, 1, whole)


def percentages(signature: str, columns: Mapping[str, Sequence[float] | Floats]) -> Measure:
    """For each name, 100 times the mean of its values over the sentences."""
    names = list(columns)
    values = np.array(list(columns.values()), dtype=np.float64).T

    def score(sums: Floats) -> dict[str, Floats]:
        return {name: 100 * ratio(sums[..., index], sums[..., -1]) for index, name in enumerate(names)}

    return Measure(signature, np.column_stack([values, np.ones(len(values))]), score)
