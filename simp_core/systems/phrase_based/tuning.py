"""Minimum error rate training (Och 2003) of the phrase-based decoder's weights, for mean S-BLEU."""

from collections.abc import Sequence

import numpy as np

from simp_core.metrics.bleu import sentence_bleu
from simp_core.metrics.measure import Floats
from simp_core.systems.phrase_based.translation import Features, Translator

_ROUNDS = 4
_PASSES = 3
_STEPS = np.array([0, *(sign * 0.02 * 1.6**power for power in range(10) for sign in (1, -1))])


def tune(translator: Translator, sources: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """Sets the weights that decoded best, and gives their S-BLEU. All texts are spaced.

    Each round adds its best translations to a pool, and then fits the weights to the whole pool.
    """
    pools: list[dict[Features, float]] = [{} for _ in sources]
    tried = []
    for _ in range(_ROUNDS):
        total = 0.0
        for source, wanted, pool in zip(sources, references, pools, strict=True):
            found = translator.translate(source)
            for translation in found:
                if (features := translation.features()) not in pool:
                    pool[features] = sentence_bleu(" ".join(translation.words), wanted)
            total += pool[found[0].features()]
        tried.append((total / len(sources), translator.weights))
        translator.weights = _fit(pools, translator.weights)
    score, translator.weights = max(tried)
    return score


def _fit(pools: Sequence[dict[Features, float]], start: Features) -> Features:
    """Searches along one weight at a time."""
    size = max(map(len, pools))
    padded = [[*pool.items(), *[next(iter(pool.items()))] * (size - len(pool))] for pool in pools]
    features, gains = (np.array([[entry[part] for entry in pool] for pool in padded]) for part in (0, 1))

    def gain(weights: Floats) -> float:
        return float(gains[np.arange(len(gains)), (features @ weights).argmax(1)].sum())

    weights = np.array(start, dtype=np.float64)
    for direction in np.tile(np.eye(len(weights)), (_PASSES, 1)):
        weights = max(weights + _STEPS[:, None] * direction, key=gain)
    return Features(*weights.tolist())
