"""Finds what two sequences of tokens have in common, in time that grows about in step with their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from rapidfuzz.distance import Indel

# difflib aligns as a reader would, but its time is cubic at worst. It gets every sentence that a model takes.
_MOST_TOKENS = 256
_WINDOW = 512

Run = tuple[int, int, int]
"""Where equal tokens start in the source and in the target, and how many there are."""


def common_runs(source: Sequence[str], target: Sequence[str]) -> Iterator[Run]:
    """Gives runs in order, none of which overlap."""
    if max(len(source), len(target)) <= _MOST_TOKENS:
        yield from SequenceMatcher(None, source, target, autojunk=False).get_matching_blocks()
        return
    numbers = {token: number for number, token in enumerate({*source, *target})}
    old_numbers, new_numbers = (list(map(numbers.__getitem__, side)) for side in (source, target))
    old = new = 0
    for old_anchor, new_anchor in [*_anchors(old_numbers, new_numbers), (len(source), len(target))]:
        for old_start, new_start, length in _by_windows(
            old_numbers[old:old_anchor], new_numbers[new:new_anchor]
        ):
            yield old + old_start, new + new_start, length
        old, new = old_anchor, new_anchor


def _anchors(source: list[int], target: list[int]) -> list[tuple[int, int]]:
    """Gives places to cut both at, a window apart: tokens that each has once, in the same order.

    This is patience sorting. It lets the alignment find its way back after a long insertion or deletion.
    """
    old_once, new_once = (
        {token for token, count in Counter(side).items() if count == 1} for side in (source, target)
    )
    if not (unique := old_once & new_once):
        return []
    places = {token: place for place, token in enumerate(target) if token in unique}
    pile_tops: list[int] = []
    earlier: dict[int, int | None] = {}
    old_places = {places[token]: place for place, token in enumerate(source) if token in places}
    for place in old_places:
        pile = bisect_left(pile_tops, place)
        earlier[place] = pile_tops[pile - 1] if pile else None
        pile_tops[pile : pile + 1] = [place]
    chain = []
    last = pile_tops[-1] if pile_tops else None
    while last is not None:
        chain.append((old_places[last], last))
        last = earlier[last]
    anchors = [(0, 0)]
    for old, new in reversed(chain):
        if max(old - anchors[-1][0], new - anchors[-1][1]) >= _WINDOW // 2:
            anchors.append((old, new))
    return anchors[1:]


def _by_windows(source: list[int], target: list[int]) -> Iterator[Run]:
    """Aligns a window at a time. Only the first half of each is trusted, since its end is cut at random."""
    old = new = 0
    while old < len(source) and new < len(target):
        is_last = max(len(source) - old, len(target) - new) <= _WINDOW
        blocks = Indel.opcodes(source[old : old + _WINDOW], target[new : new + _WINDOW]).as_matching_blocks()
        trusted = [b for b in blocks if b.size and (is_last or min(b.a, b.b) < _WINDOW // 2)]
        for block in trusted:
            yield old + block.a, new + block.b, block.size
        if is_last:
            return
        old_step, new_step = (
            (trusted[-1].a + trusted[-1].size, trusted[-1].b + trusted[-1].size) if trusted else (0, 0)
        )
        if max(old_step, new_step) < _WINDOW // 8:
            # Little is alike here, so what is skipped is taken from the side that has more left.
            surplus = (len(source) - old) - (len(target) - new)
            old_step += _WINDOW // 2 * (surplus > -_WINDOW // 2)
            new_step += _WINDOW // 2 * (surplus < _WINDOW // 2)
        old, new = old + old_step, new + new_step
