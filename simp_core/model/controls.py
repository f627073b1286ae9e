"""Controls: measured on each training pair, set by the level when simplifying (after Martin et al. 2020)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq

from simp_core.documents.sentences import count_sentences
from simp_core.languages.base import Language
from simp_core.languages.tokens import words
from simp_core.model.description import LevelSettings

_MOST_SPLITS = 2
_STEPS = 8
_EVERYDAY = 3.5
# T5's embeddings are about ten times larger than its other weights.
_GAIN = 4


class Controls(NamedTuple):
    length: float
    similarity: float
    difficulty: float
    splits: float


UNCHANGED = Controls(1, 1, 1, 0)
# The range over which each control has an effect.
_LOWEST = Controls(length=0.3, similarity=0.3, difficulty=0.5, splits=0)
_HIGHEST = Controls(length=1.3, similarity=1.0, difficulty=1.3, splits=_MOST_SPLITS)
RAMPS = len(Controls._fields) * _STEPS


def measure(source: str, target: str, language: Language) -> Controls:
    old, new = words(source), words(target)
    return Controls(
        length=len(target) / len(source),
        # The share of the target that is copied in order, which deleting alone does not lower.
        similarity=LCSseq.similarity(old, new) / max(len(new), 1),
        difficulty=_difficulty(new, language) / _difficulty(old, language),
        splits=max(0, count_sentences(target) - count_sentences(source)),
    )


def request(level: LevelSettings, source: str) -> Controls:
    splits = max(0, len(source.split()) - 1) // level.split_over if level.split_over else 0
    return Controls(level.length, level.similarity, level.difficulty, min(splits, _MOST_SPLITS))


def lighter(level: LevelSettings) -> LevelSettings:
    """A level that keeps more of a sentence's length and words, and does not split it."""
    closer = {"length": (level.length + 1) / 2, "similarity": (2 * level.similarity + 1) / 3}
    return level.model_copy(update={**closer, "split_over": None})


def _difficulty(sentence: list[str], language: Language) -> float:
    """The mean rarity beyond that of everyday words, plus a constant that steadies the ratio."""
    return 0.25 + sum(max(0, language.rarity(word) - _EVERYDAY) for word in sentence) / max(len(sentence), 1)


def ramps(controls: Sequence[Controls]) -> NDArray[np.float64]:
    """Gives [sentences, RAMPS], each piecewise linear in one control. Their product with a weight is added to
    every input of encoder and decoder. In float32 its last digit would depend on the size of the batch."""
    lowest, highest = np.array([_LOWEST, _HIGHEST], np.float32)
    # Counted from the values of an unchanged sentence, which get no vector.
    position = (np.array([*controls, UNCHANGED], np.float32) - lowest) / (highest - lowest) * _STEPS
    steps = (position[..., None] - np.arange(_STEPS, dtype=np.float32)).clip(0, 1).reshape(-1, RAMPS)
    return _GAIN * np.asarray(steps[:-1] - steps[-1], np.float64)
