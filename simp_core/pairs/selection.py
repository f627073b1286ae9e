"""Chooses pairs by how much they change, as Maruyama & Yamamoto 2017 do in their second experiment."""

import random
from collections.abc import Sequence

from simp_core.errors import InputError
from simp_core.languages.registry import detect_language
from simp_core.metrics.bleu import sentence_bleu
from simp_core.pairs.files import Pair


def likeness(pairs: Sequence[Pair]) -> list[float]:
    """S-BLEU from 0 to 1, with the source as the hypothesis. An unchanged pair has 1, however short it is."""
    segment = detect_language((pair.source for pair in pairs), "the pairs").segment
    return [
        1 if source == target else sentence_bleu(segment(source), [segment(target)]) / 100
        for source, target in pairs
    ]


def in_band(pairs: Sequence[Pair], scores: Sequence[float], low: float, high: float) -> list[Pair]:
    """A band includes its lower edge, and its upper edge only if that is 1."""
    if not 0 <= low < high <= 1:
        raise InputError(f"--s-bleu {low} {high}: give a lower and a higher value from 0 to 1")
    scored = zip(pairs, scores, strict=True)
    return [pair for pair, score in scored if low <= score and (score < high or high == 1)]


def draw(pairs: Sequence[Pair], size: int) -> list[Pair]:
    """Always the same pairs, and a smaller draw is the start of a larger one."""
    if size > len(pairs):
        raise InputError(f"--size {size}: only {len(pairs):,} pairs are left to draw from")
    return random.Random(0).sample(pairs, len(pairs))[:size]
