"""What a system did to its sentences."""

from collections.abc import Sequence

from simp_core.languages.base import Language
from simp_core.metrics.measure import Measure, percentages


def operations(sources: Sequence[str], outputs: Sequence[str], language: Language) -> Measure:
    """Copied: the same words, whatever their case and punctuation. Shortened: fewer words."""
    columns: dict[str, list[float]] = {"copied": [], "split": [], "shortened": []}
    for source, output in zip(sources, outputs, strict=True):
        old, new = language.words(source), language.words(output)
        split = language.count_sentences(output) > language.count_sentences(source)
        columns["copied"].append(old == new and not split)
        columns["split"].append(split)
        columns["shortened"].append(len(new) < len(old))
    return percentages("operations|unit:word", columns)
