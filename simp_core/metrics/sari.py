"""SARI (Xu et al. 2016): how well an output adds, keeps and deletes n-grams, judged by references."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from simp_core.metrics.measure import Floats, Measure, percentages, ratio
from simp_core.metrics.tokenization import tokens_13a
from simp_core.options import SariVariant

_ORDERS = 4
_NAMES = ("sari", "add", "keep", "delete")
_SIGNATURES = {
    "corpus": "case:lower|tok:13a|delete:f1",
    "legacy": "case:kept|tok:13a,source:space|delete:f1",
    "sentence": "case:lower|tok:space|delete:precision",
}
Split = Callable[[str], list[str]]


class _Order(NamedTuple):
    """One n-gram order of one sentence.

    `added` counts distinct new n-grams: right, in the output, in the references. `source` has for each of
    the source's n-grams its count there, how much of that the output keeps, and how much the references keep.
    Source and output are counted once for each reference.
    """

    added: tuple[int, int, int]
    source: list[tuple[int, int, int]]


def sari(
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    variant: SariVariant = "corpus",
) -> Measure:
    """`references[i]` holds the references of sentence i."""
    split_source, split = _splitters(variant)
    summarise = _sentence_scores if variant == "sentence" else _counts
    rows = np.array(
        [
            [
                summarise(order)
                for order in _compare(split_source(source), split(output), [*map(split, targets)])
            ]
            for source, output, targets in zip(sources, outputs, references, strict=True)
        ],
        dtype=np.float64,
    )
    signature = f"sari:{variant}|refs:{max(map(len, references))}|{_SIGNATURES[variant]}"
    if variant == "sentence":
        parts = rows.mean(1)
        return percentages(signature, dict(zip(_NAMES, [parts.mean(1), *parts.T], strict=True)))
    return Measure(signature, rows.reshape(len(rows), -1), _corpus_scores)


def _splitters(variant: SariVariant) -> tuple[Split, Split]:
    """How the source is split, and how outputs and references are."""
    if variant == "legacy":
        return str.split, tokens_13a
    split: Split = tokens_13a if variant == "corpus" else str.split

    def lowered(text: str) -> list[str]:
        return split(text.lower())

    return lowered, lowered


def _ngrams(tokens: list[str], order: int) -> Iterable[object]:
    return tokens if order == 1 else zip(*[tokens[shift:] for shift in range(order)], strict=False)


def _compare(source: list[str], output: list[str], references: list[list[str]]) -> Iterator[_Order]:
    times = len(references)
    for order in range(1, _ORDERS + 1):
        old, new = Counter(_ngrams(source, order)), Counter(_ngrams(output, order))
        wanted = Counter(chain.from_iterable(_ngrams(reference, order) for reference in references))
        added = new.keys() - old.keys()
        yield _Order(
            (len(added & wanted.keys()), len(added), len(wanted) - len(wanted.keys() & old.keys())),
            [
                (times * count, times * min(count, new.get(gram, 0)), min(times * count, wanted.get(gram, 0)))
                for gram, count in old.items()
            ],
        )


def _counts(order: _Order) -> list[int]:
    """Right, by the output, and by the references: for add, keep and delete."""
    total = kept = wanted = both = 0
    for count, by_output, by_references in order.source:
        total, kept, wanted = total + count, kept + by_output, wanted + by_references
        both += min(by_output, by_references)
    return [*order.added, both, kept, wanted, total - kept - wanted + both, total - kept, total - wanted]


def _corpus_scores(sums: Floats) -> dict[str, Floats]:
    right, by_output, by_references = np.moveaxis(sums.reshape(*sums.shape[:-1], _ORDERS, 3, 3), -1, 0)
    parts = 100 * ratio(2 * right, by_output + by_references).mean(-2)
    return dict(zip(_NAMES, [parts.mean(-1), *np.moveaxis(parts, -1, 0)], strict=True))


def _sentence_scores(order: _Order) -> list[float]:
    """Add, keep and delete as the 2016 script has them: each n-gram's share is averaged, not its count."""
    right, by_output, by_references = order.added
    precision = _mean([min(kept, wanted) / kept for _, kept, wanted in order.source if kept])
    recall = _mean([min(kept, wanted) / wanted for _, kept, wanted in order.source if wanted])
    deleted = [
        max(0, count - kept - wanted) / (count - kept) for count, kept, wanted in order.source if count > kept
    ]
    return [
        2 * right / (by_output + by_references) if right else 0,
        2 * precision * recall / (precision + recall) if precision else 0,
        _mean(deleted),
    ]


def _mean(values: list[float]) -> float:
    return sum(values) / len(values) if values else 0
