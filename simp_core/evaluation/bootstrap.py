"""Confidence intervals and paired tests, by resampling sentences (Koehn 2004)."""

from collections.abc import Sequence

import numpy as np

from simp_core.metrics.measure import Floats, Measure

RESAMPLES = 1000
SEED = 12345
_AT_ONCE = 50


def resample(measures: Sequence[Measure]) -> list[dict[str, Floats]]:
    """Each measure's scores on the same RESAMPLES draws of the sentences."""
    statistics = np.hstack([measure.statistics for measure in measures])
    size = len(statistics)
    generator = np.random.default_rng(SEED)

    def draw() -> Floats:
        return np.bincount(generator.integers(size, size=size), minlength=size).astype(np.float64)

    sums = np.vstack(
        [np.array([draw() for _ in range(_AT_ONCE)]) @ statistics for _ in range(RESAMPLES // _AT_ONCE)]
    )
    edges = np.cumsum([measure.statistics.shape[1] for measure in measures])
    return [measure.score(part) for measure, part in zip(measures, np.hsplit(sums, edges[:-1]), strict=True)]


def interval(samples: Floats) -> tuple[float, float]:
    """The central 95%."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return float(low), float(high)


def p_value(difference: float, samples: Floats) -> float:
    """Two-sided: how often resampling alone moves the difference as far as it is from zero."""
    extreme = np.abs(samples - difference) >= abs(difference) - 1e-9
    return float((extreme.sum() + 1) / (len(samples) + 1))
