"""Word alignment of pairs in one language, as a row of the smallest units that do not cross."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from nltk.translate import AlignedSent, IBMModel1

from simp_core.rules.matching import Change, find_changes

_ITERATIONS = 5
Words = Sequence[str]


def align(pairs: Sequence[tuple[Words, Words]]) -> Iterator[list[Change]]:
    """Equal words link. What lies between them is aligned by IBM Model 1 in both directions."""
    changes = [find_changes(*pair) for pair in pairs]
    blocks = [
        ([source[i] for i in old], [target[i] for i in new])
        for (source, target), found in zip(pairs, changes, strict=True)
        for old, new in found
        if old and new
    ]
    links = iter(_links(blocks))
    for (source, target), found in zip(pairs, changes, strict=True):
        cuts = [(0, 0)]
        for old, new in [*found, Change(range(len(source), len(source)), range(len(target), len(target)))]:
            shift = new.start - old.start
            cuts += [(place, place + shift) for place in range(cuts[-1][0] + 1, old.start + 1)]
            if old and new:
                cuts += [(old.start + i, new.start + j) for i, j in _cuts(next(links), len(old))]
            if old or new:
                cuts.append((old.stop, new.stop))
        yield [Change(range(a, b), range(c, d)) for (a, c), (b, d) in pairwise(cuts)]


def _links(blocks: Sequence[tuple[list[str], list[str]]]) -> list[set[tuple[int, int]]]:
    """The links (source place, target place) that either direction finds."""
    if not blocks:
        return []
    forward, backward = [AlignedSent(*b) for b in blocks], [AlignedSent(*b[::-1]) for b in blocks]
    for direction in (forward, backward):
        IBMModel1(direction, _ITERATIONS)
    return [
        {link for link in (*one.alignment, *((i, j) for j, i in other.alignment)) if None not in link}
        for one, other in zip(forward, backward, strict=True)
    ]


def _cuts(links: set[tuple[int, int]], length: int) -> Iterator[tuple[int, int]]:
    """The places inside a block that no link crosses."""
    previous = 0
    for place in range(1, length):
        before, after = [j for i, j in links if i < place], [j for i, j in links if i >= place]
        if before and after and previous <= max(before) < min(after):
            yield place, (previous := min(after))
