"""A recipe's pairs, divided into those that training shows and those that it is validated on."""

import hashlib
import heapq
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from simp_core.errors import InputError
from simp_core.evaluation.testset import TestSet
from simp_core.languages.registry import get_language
from simp_core.pairs.files import Pair, PairSource
from simp_core.training.recipe import Recipe
from simp_core.training.schedule import WINDOW_PAIRS, Pairs, Schedule

MOST_HELD_OUT = 200
# At most one of this many different sources is held out.
_ONE_IN = 10


class Data(NamedTuple):
    schedule: Schedule
    validation: TestSet


def read_data(recipe: Recipe) -> Data:
    """A recipe without `validation` holds out some sources, and training shows no pair that has one."""
    language = get_language(recipe.model.language)
    corpora: list[Pairs] = [PairSource(file.path, recipe.model.language) for file in recipe.pairs]
    if recipe.validation:
        validation = recipe.validation.read(recipe.model.language)
    else:
        held_out = _choose(corpora)
        corpora = [_Without(corpus, held_out) for corpus in corpora]
        sources = [_one_line(language.unspaced(pair.source)) for pair in held_out.values()]
        references = [[_one_line(language.unspaced(pair.target))] for pair in held_out.values()]
        validation = TestSet(recipe.pairs[0].path, language, sources, references)
    weighted = [(corpus, file.weight) for corpus, file in zip(corpora, recipe.pairs, strict=True)]
    return Data(Schedule(weighted, recipe.batch_size, recipe.seed), validation)


def _choose(corpora: Sequence[Pairs]) -> dict[bytes, Pair]:
    """Gives the first pair of each source with one of the lowest keys, so no seed changes the choice."""
    lowest: dict[bytes, Pair] = {}
    enough = MOST_HELD_OUT * _ONE_IN
    for corpus in corpora:
        for pair in _stream(corpus):
            if pair.source.strip() and pair.target.strip():
                lowest.setdefault(_key(pair.source), pair)
            if len(lowest) > 2 * enough:
                lowest = dict(heapq.nsmallest(enough, lowest.items()))
    count = min(MOST_HELD_OUT, len(lowest) // _ONE_IN)
    if not count:
        raise InputError(
            f"the pairs have {len(lowest)} different sources, and holding some out takes {_ONE_IN}; "
            "add pairs, or give the recipe a validation set"
        )
    return dict(heapq.nsmallest(count, lowest.items()))


def _key(source: str) -> bytes:
    """Sources with the same letters and digits count as one."""
    letters = "".join(filter(str.isalnum, source.casefold()))
    return hashlib.sha256(letters.encode()).digest()


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _stream(corpus: Pairs) -> Iterator[Pair]:
    for start in range(0, len(corpus), WINDOW_PAIRS):
        yield from corpus.read(range(start, min(start + WINDOW_PAIRS, len(corpus))))


class _Without:
    """A corpus without the pairs whose source has one of the keys."""

    def __init__(self, corpus: Pairs, keys: Container[bytes]) -> None:
        self._corpus = corpus
        dropped = [row for row, pair in enumerate(_stream(corpus)) if _key(pair.source) in keys]
        self._dropped = set(dropped)
        self._kept_before = [row - count for count, row in enumerate(dropped)]

    def __len__(self) -> int:
        return len(self._corpus) - len(self._dropped)

    def read(self, rows: range) -> list[Pair]:
        span = range(self._original_row(rows.start), self._original_row(rows.stop))
        numbered = zip(span, self._corpus.read(span), strict=True)
        return [pair for row, pair in numbered if row not in self._dropped]

    def _original_row(self, row: int) -> int:
        return row + bisect_right(self._kept_before, row)
