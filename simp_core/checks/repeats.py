"""A rewrite may not repeat a word, a phrase or a sentence more often than its source does."""

from collections import Counter
from functools import lru_cache
from itertools import pairwise

from simp_core.checks.base import Check
from simp_core.languages.analysis import Analysis
from simp_core.languages.tokens import keys, rough_sentences

# A split may repeat its subject, but not this many words.
_LONG_REPEAT = 6

_Phrases = Counter[tuple[str, ...]]


class Repeats(Check):
    name = "repeats"

    def refuses(self, source: Analysis, output: Analysis) -> bool:
        if (doubles := _doubles(output)) and doubles > _doubles(source):
            return True
        if not _repeats_a_pair(output):
            return False
        known = _phrases_in(source)
        counts = [_phrases(keys(sentence), 2) for sentence in rough_sentences(output.text)]
        counts.append(_phrases(output.keys, _LONG_REPEAT))
        # A phrase that was reworded may occur as often as the source's most frequent one.
        most = max(known.values(), default=1)
        return any(
            count > 1 and count > (known[phrase] or most) and any(map(output.is_content, phrase))
            for counted in counts
            for phrase, count in counted.items()
        )


def _repeats_a_pair(analysis: Analysis) -> bool:
    """Any repeated phrase with a content word holds a repeated pair of words with one."""
    seen = set()
    for pair in pairwise(analysis.keys):
        if pair in seen and any(map(analysis.is_content, pair)):
            return True
        seen.add(pair)
    return False


@lru_cache(maxsize=256)
def _phrases_in(source: Analysis) -> _Phrases:
    return _phrases(source.keys, 2) + _phrases(source.keys, _LONG_REPEAT)


def _phrases(found: list[str], length: int) -> _Phrases:
    return Counter(zip(*(found[start:] for start in range(length)), strict=False))


def _doubles(analysis: Analysis) -> int:
    """Counts the words that follow themselves, and the sentences that come twice."""
    sentences = rough_sentences(analysis.text)
    return analysis.language.count_doubled(analysis.text) + len(sentences) - len(set(sentences))
