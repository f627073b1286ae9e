"""The phrase table of phrase-based translation (Koehn et al. 2003)."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pyarrow as pa

from simp_core.languages.tokens import tokens
from simp_core.rules.matching import Change

LONGEST_PHRASE = 6
_MOST_OPTIONS = 10


def phrase_table(pairs: Sequence[tuple[str, str]]) -> pa.Table:
    """Columns `source` (lower case), `target`, `count`, and the probabilities `forward` and `backward`.

    A phrase that is only ever copied is left out, since the decoder may copy any word.
    """
    from simp_core.systems.phrase_based.alignment import (
        align,  # Decoding does not need NLTK, which is slow to import.
    )

    split = [(tokens(source), tokens(target)) for source, target in pairs]
    keys = [([token.key for token in old], [token.key for token in new]) for old, new in split]
    counts: Counter[tuple[str, str]] = Counter()
    for (_, text), (_, target), (old_keys, new_keys), units in zip(
        pairs, split, keys, align(keys), strict=True
    ):
        for old, new in _consistent(units):
            hard, simple = " ".join(old_keys[old.start : old.stop]), " ".join(new_keys[new.start : new.stop])
            if hard != simple:
                simple = text[target[new.start].start : target[new.stop - 1].end]
                if new.start == 0 and target[0].text.istitle():
                    simple = simple[0].lower() + simple[1:]
            counts[hard, simple] += 1

    sources: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    for (hard, simple), count in counts.items():
        sources[hard] += count
        targets[simple] += count
    options: Counter[str] = Counter()
    rows = []
    for (hard, simple), count in counts.most_common():
        options[hard] += 1
        if options[hard] <= _MOST_OPTIONS and counts[hard, hard] < sources[hard]:
            rows.append((hard, simple, count, count / sources[hard], count / targets[simple]))
    names = ["source", "target", "count", "forward", "backward"]
    return pa.table({name: [row[index] for row in rows] for index, name in enumerate(names)})


def _consistent(units: Sequence[Change]) -> Iterator[Change]:
    """Every run of units that has words on both sides."""
    for index, first in enumerate(units):
        for last in units[index:]:
            old, new = range(first.old.start, last.old.stop), range(first.new.start, last.new.stop)
            if len(old) > LONGEST_PHRASE:
                break
            if old and new:
                yield Change(old, new)
