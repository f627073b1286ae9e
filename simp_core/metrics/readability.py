"""Measures of how easy a text is: reading grade, and the share of words in a core vocabulary."""

import hashlib
from collections.abc import Sequence

import numpy as np

from simp_core.languages.base import Language
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.metrics.measure import Floats, Measure, percentages, ratio


def readability(texts: Sequence[str], language: Language) -> Measure:
    """Words per sentence (`slen`) and, in English, syllables per word (`wlen`) and the grade (`fkgl`).

    In English a punctuation mark counts as a word without syllables, as it does in published tables.
    """
    rows = []
    for text in texts:
        words = language.words(text)
        sentences = language.count_sentences(text) if words else 0
        rows.append([sentences, language.length(text), sum(map(language.syllables, words))])

    def score(sums: Floats) -> dict[str, Floats]:
        slen, wlen = ratio(sums[..., 1], sums[..., 0]), ratio(sums[..., 2], sums[..., 1])
        return (
            {"fkgl": 0.39 * slen + 11.8 * wlen - 15.59, "wlen": wlen, "slen": slen}
            if language.has_grades
            else {"slen": slen}
        )

    signature = "readability|punctuation:" + (
        "counted|syllables:vowel-groups" if language.has_grades else "dropped"
    )
    return Measure(signature, np.array(rows, dtype=np.float64).reshape(-1, 3), score)


def simplicity(texts: Sequence[str], vocabulary: Vocabulary, language: Language) -> Measure:
    """The mean share of a sentence's words that are core or exempt. An empty output scores 0."""
    analysed = (language.analyse(text) for text in texts)
    shares = [sum(map(vocabulary.allows, words)) / max(len(words), 1) for words in analysed]
    digest = hashlib.sha256(" ".join(sorted(vocabulary.words)).encode()).hexdigest()[:8]
    return percentages(f"simplicity|words:{len(vocabulary.words)}|list:{digest}", {"simplicity": shares})
