"""The numbers of an English text by value, so that "fifty-four" is 54 and "5,000" is 5000."""

import re
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: value for value, word in enumerate(_ORDINALS.split())},
    **{word: 20 + 10 * index for index, word in enumerate(_TENS.split())},
}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_PIECE = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|[a-z]+|[^\s-]")
# "The one who", "at first": alone, these are more often not numbers.
_AMBIGUOUS = (["one"], ["first"], ["second"])
_IMPLIED = {"decade": 10, "dozen": 12, "century": 100} | dict.fromkeys(
    ("both", "pair", "couple", "fortnight", "fortnightly"), 2
)


def numbers(text: str, *, ambiguous: bool = False) -> set[Decimal]:
    """With `ambiguous`, a lone "one", "first", "second", "both" or "decade" counts too."""
    runs: list[list[str]] = []
    run: list[str] = []
    pieces = _PIECE.findall(text.lower())
    for piece in pieces:
        if run and _extends(run, piece):
            run.append(piece)
        elif piece in _WORDS or piece in _SCALES or piece[0].isdecimal():
            run = [piece]
            runs.append(run)
        else:
            run = []
    if not ambiguous:
        return {_value(run) for run in runs if run not in _AMBIGUOUS}
    return {*map(_value, runs), *(Decimal(_IMPLIED[piece]) for piece in pieces if piece in _IMPLIED)}


def _extends(run: list[str], piece: str) -> bool:
    last = run[-1]
    if piece in _SCALES:
        return last != "and" and _SCALES.get(last, 0) < _SCALES[piece]
    if piece == "and":
        return last == "hundred"
    if piece not in _WORDS:
        return False
    return last in _SCALES or last == "and" or (_WORDS.get(last, 0) >= 20 and 0 < _WORDS[piece] < 10)


def _value(run: list[str]) -> Decimal:
    total = group = Decimal(0)
    for piece in run:
        if piece == "hundred":
            group = (group or Decimal(1)) * 100
        elif piece in _SCALES:
            total, group = total + (group or 1) * _SCALES[piece], Decimal(0)
        elif piece != "and":
            group += _WORDS[piece] if piece in _WORDS else Decimal(piece.replace(",", ""))
    return total + group
