"""Recognises copies and near-copies of held-out sentences."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from simp_core.languages.registry import recognised_in

Trigram = tuple[str, ...]

_HELD_OUT_SHARE = 0.5
_FRAGMENT_SHARE = 0.8
_SHORTEST_FRAGMENT = 5


class HeldOut:
    """A text matches a held-out sentence if, whatever their case, accents and punctuation,

    - they have the same letters and digits, or
    - it has half of the sentence's word trigrams (an edited copy, or a longer text that holds it), or
    - four fifths of its own trigrams, at least five, are in the sentence (a fragment).

    Japanese matches by the first test alone.
    """

    def __init__(self, sentences: Iterable[str]) -> None:
        self._spellings: set[str] = set()
        self._sizes: list[int] = []
        self._owners: defaultdict[Trigram, list[int]] = defaultdict(list)
        for index, sentence in enumerate(sentences):
            spelling, trigrams = _features(sentence)
            self._spellings.add(spelling)
            self._sizes.append(len(trigrams))
            for trigram in trigrams:
                self._owners[trigram].append(index)

    def matches(self, text: str) -> bool:
        spelling, trigrams = _features(text)
        if spelling and spelling in self._spellings:
            return True
        shared = Counter(index for trigram in trigrams for index in self._owners.get(trigram, ()))
        fragment = max(_SHORTEST_FRAGMENT, _FRAGMENT_SHARE * len(trigrams))
        return any(count >= min(fragment, _HELD_OUT_SHARE * self._sizes[i]) for i, count in shared.items())


def _features(text: str) -> tuple[str, set[Trigram]]:
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    words = re.findall(r"[^\W_]+", plain)
    if not recognised_in(text).near_copies_leak:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text.lower()))), set()
    return "".join(words), set(zip(words, words[1:], words[2:], strict=False))
