"""Which pairs each step shows, and their form for the model. Both depend only on the seed and the step."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from simp_core.errors import InputError
from simp_core.model.controls import measure
from simp_core.model.network import Model, Source
from simp_core.model.tokenizer import Tokenizer
from simp_core.rules.matching import find_applications
from simp_core.training.pairs import Pair

# Batches are cut from this many at once, sorted by length, which keeps padding low.
_BATCHES_PER_POOL = 32


class Schedule:
    def __init__(self, corpora: Sequence[tuple[Sequence[Pair], float]], batch_size: int, seed: int) -> None:
        self._corpora = [(pairs, round(len(pairs) * weight)) for pairs, weight in corpora if pairs]
        self._batch_size, self._seed = batch_size, seed
        size = sum(count for _, count in self._corpora)
        if size < batch_size:
            raise InputError(f"an epoch has {size} usable pairs, fewer than batch_size {batch_size}")
        self._steps_per_epoch = size // batch_size
        self._epoch = -1
        self._batches: list[list[Pair]] = []

    def pairs(self) -> list[Pair]:
        return [pair for pairs, _ in self._corpora for pair in pairs]

    def fingerprint(self) -> str:
        return hashlib.sha256(repr(self._corpora).encode()).hexdigest()

    def batch(self, step: int) -> list[Pair]:
        epoch, index = divmod(step, self._steps_per_epoch)
        if epoch != self._epoch:
            self._epoch, self._batches = epoch, self._plan(random.Random(f"{self._seed} {epoch}"))
        return self._batches[index]

    def _plan(self, generator: random.Random) -> list[list[Pair]]:
        drawn: list[Pair] = []
        for pairs, count in self._corpora:
            repeats, rest = divmod(count, len(pairs))
            drawn += [*pairs] * repeats + generator.sample(pairs, rest)
        generator.shuffle(drawn)
        del drawn[self._steps_per_epoch * self._batch_size :]
        batches = []
        pool_size = self._batch_size * _BATCHES_PER_POOL
        for start in range(0, len(drawn), pool_size):
            pool = sorted(drawn[start : start + pool_size], key=lambda pair: max(map(len, pair)))
            batches += [pool[i : i + self._batch_size] for i in range(0, len(pool), self._batch_size)]
        generator.shuffle(batches)
        return batches


class Example(NamedTuple):
    """`writes` are (position in the target, memory slot) for each token that applies a rule."""

    source: Source
    target: list[int]
    writes: list[tuple[int, int]]


def make_example(model: Model, pair: Pair) -> Example | None:
    """None for a pair that is too long, or whose target has words that can be neither spelled nor copied."""
    tokenizer = model.tokenizer
    hidden = tokenizer.unspellable(pair.source)
    source_text, target_text = (tokenizer.hide(side, hidden) for side in pair)
    if set(tokenizer.unspellable(pair.target)) - set(hidden):
        return None
    # Candidates come from the source alone, as they do when simplifying. The target only decides writes.
    source = model.source(source_text, measure(*pair))
    target = [*tokenizer.encode(target_text), model.backbone.end_token]
    if max(len(source.tokens), len(target)) > model.description.max_tokens:
        return None
    source.own_tokens.update(target)
    writes: list[tuple[int, int]] = []
    for use in find_applications(source_text, target_text, source.candidates):
        position, simple = (
            tokenizer.token_at(target_text, use.start),
            tokenizer.encode(use.candidate.rule.simple),
        )
        if target[position : position + len(simple)] == simple:
            writes += enumerate(model.slots(use.candidate.id), position)
    return Example(source, target, writes)


def choose_shortlist(tokenizer: Tokenizer, pairs: Iterable[Pair], size: int) -> list[int]:
    """The tokens that targets most often add. Lower ids, which are more frequent, fill it up."""
    added = Counter(
        token
        for source, target in pairs
        for token in {*tokenizer.encode(target)} - {*tokenizer.encode(source)}
    )
    return sorted(sorted({*added, *range(size)}, key=lambda token: (-added[token], token))[:size])
