"""Tells English from other languages, by script and then by the frequencies of its words."""

import re

from simp_core.languages.en.frequency import rarity
from simp_core.languages.tokens import tokens

_OTHERS = "de fr es it pt nl pl tr sv da fi cs hu ro id sh fil vi"
_LATIN = re.compile("[A-Za-zÀ-ɏḀ-ỿ]")
# Nearly all English sentences have commoner words than this on average, so no other list need be loaded.
_SURELY_ENGLISH = 4.0
_MARGIN = 0.5
_FEWEST_WORDS = 2


def is_not_english(text: str) -> bool:
    if 2 * len(_LATIN.findall(text)) < sum(map(str.isalpha, text)):
        return True
    # Names say nothing of the language around them.
    words = [
        token.key
        for place, token in enumerate(tokens(text))
        if token.text[0].isalpha() and (token.text.islower() or not place)
    ]
    if len(words) < _FEWEST_WORDS or (own := sum(map(rarity, words)) / len(words)) < _SURELY_ENGLISH:
        return False
    from wordfreq import zipf_frequency

    return any(
        sum(9 - zipf_frequency(word, code, "small") for word in words) / len(words) < own - _MARGIN
        for code in _OTHERS.split()
    )
