"""Corpus BLEU and S-BLEU, from sacrebleu."""

import logging
from collections.abc import Sequence
from functools import cache

import numpy as np
import sacrebleu
from sacrebleu.metrics.bleu import BLEU, BLEUScore

from simp_core.metrics.measure import Floats, Measure
from simp_core.metrics.tokenization import tokens_13a

_ORDERS = 4


def bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> Measure:
    """`s_bleu` is the mean of unsmoothed sentence BLEU-4, so a sentence with no 4-gram right scores 0."""
    rows = []
    for output, targets in zip(outputs, references, strict=True):
        one = _score(output, targets)
        rows.append([*one.counts, *one.totals, one.sys_len, one.ref_len, one.score, 1])
    signature = f"bleu|refs:{max(map(len, references))}|case:lower|tok:13a|sacrebleu:{sacrebleu.__version__}"
    return Measure(signature, np.array(rows, dtype=np.float64), _scores)


def sentence_bleu(output: str, references: Sequence[str]) -> float:
    return _score(output, references).score


def _score(output: str, references: Sequence[str]) -> BLEUScore:
    hypothesis, *wanted = (" ".join(tokens_13a(text.lower())) for text in (output, *references))
    return _metric().sentence_score(hypothesis, wanted)


@cache
def _metric() -> BLEU:
    # sacrebleu advises against unsmoothed sentence scores on every call.
    logging.getLogger("sacrebleu").setLevel(logging.ERROR)
    return BLEU(tokenize="none", smooth_method="none")


def _scores(sums: Floats) -> dict[str, Floats]:
    return {"bleu": np.apply_along_axis(_corpus_bleu, -1, sums), "s_bleu": sums[..., -2] / sums[..., -1]}


def _corpus_bleu(sums: Floats) -> float:
    counts = [round(value) for value in sums[: 2 * _ORDERS + 2]]
    right, totals, (length, wanted_length) = counts[:_ORDERS], counts[_ORDERS:-2], counts[-2:]
    return BLEU.compute_bleu(right, totals, length, wanted_length, smooth_method="exp").score
