"""Tells English from other languages, by script and then by the frequencies of its words."""

import re
from functools import lru_cache

from simp_core.languages.en.dictionaries import zipf
from simp_core.languages.en.frequency import rarity
from simp_core.languages.tokens import key_of, token_texts

_OTHERS = "de fr es it pt nl pl tr sv da fi cs hu ro id sh fil vi"
_LATIN = re.compile("[A-Za-zÀ-ɏḀ-ỿ]")
# Nearly all English sentences have commoner words than this on average, so no other list need be loaded.
_SURELY_ENGLISH = 4.0
_MARGIN = 0.5
_FEWEST_WORDS = 2


def is_not_english(text: str) -> bool:
    if not text.isascii() and 2 * len(_LATIN.findall(text)) < sum(map(str.isalpha, text)):
        return True
    # Names say nothing of the language around them.
    words = [
        key_of(token)
        for place, token in enumerate(token_texts(text))
        if token[0].isalpha() and (token.islower() or not place)
    ]
    if len(words) < _FEWEST_WORDS or (own := sum(map(rarity, words)) / len(words)) < _SURELY_ENGLISH:
        return False
    by_language = zip(*map(_rarities_elsewhere, words), strict=True)
    return min(map(sum, by_language)) / len(words) < own - _MARGIN


@lru_cache(maxsize=10_000)
def _rarities_elsewhere(word: str) -> list[float]:
    return [9 - zipf(word, code) for code in _OTHERS.split()]
