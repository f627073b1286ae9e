"""A 3-gram language model with modified Kneser-Ney smoothing (Chen & Goodman 1998)."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import pyarrow as pa

# No word holds a capital, since words are compared in lower case.
START, END = "START", "END"
BEGINNING = (START, START)
Gram = tuple[str, ...]


def count_trigrams(sentences: Iterable[Sequence[str]]) -> pa.Table:
    padded = ([*BEGINNING, *sentence, END] for sentence in sentences)
    counts = Counter(" ".join(words[i : i + 3]) for words in padded for i in range(len(words) - 2))
    return pa.table({"trigram": list(counts), "count": pa.array(counts.values(), pa.int32())})


class LanguageModel:
    def __init__(self, trigrams: pa.Table) -> None:
        counts = {tuple(gram.split(" ")): n for gram, n in zip(*trigrams.to_pydict().values(), strict=True)}
        # Below the highest order, a count is the number of distinct words that come before.
        bigrams = Counter(gram[1:] for gram in counts)
        unigrams = Counter(gram[1:] for gram in bigrams)
        self.frequencies: Counter[str] = Counter()
        for gram, count in counts.items():
            self.frequencies[gram[-1]] += count
        self._unknown = 1 / (len(unigrams) + 1)
        self._shares: dict[Gram, float] = {}
        self._left_over: dict[Gram, float] = {}
        for order in (counts, bigrams, unigrams):
            self._discount(order)
        self.log_probability = lru_cache(maxsize=500_000)(self._log_probability)

    def extend(self, history: Gram, words: Iterable[str]) -> tuple[float, Gram]:
        """The log-probability of these words after two others, and the last two words then."""
        total = 0.0
        for word in words:
            total += self.log_probability(history, word)
            history = history[1], word
        return total, history

    def _log_probability(self, history: Gram, word: str) -> float:
        probability = self._unknown
        for context in ((), history[1:], history):
            probability = (
                self._shares.get((*context, word), 0) + self._left_over.get(context, 1) * probability
            )
        return math.log(probability)

    def _discount(self, counts: Mapping[Gram, int]) -> None:
        n = Counter(counts.values())
        # The estimate needs grams of each count up to 4, which a tiny corpus lacks.
        discounts = [0.75] * 3
        if all(n[k] for k in (1, 2, 3, 4)):
            y = n[1] / (n[1] + 2 * n[2])
            discounts = [max(0.1, k - (k + 1) * y * n[k + 1] / n[k]) for k in (1, 2, 3)]
        totals: defaultdict[Gram, int] = defaultdict(int)
        for gram, count in counts.items():
            totals[gram[:-1]] += count
        for gram, count in counts.items():
            discount, context = discounts[min(count, 3) - 1], gram[:-1]
            self._shares[gram] = (count - discount) / totals[context]
            self._left_over[context] = self._left_over.get(context, 0) + discount / totals[context]
