"""What English says around a number: its limit, its magnitude, and how often something happens."""

import re

from simp_core.languages.en.numbers import numbers

_NUMBER = r"\d+(?:[.,]\d+)*"
_LIMIT_WORDS = {
    "<=": r"≤|<=|at most|no more than|not more than|up to|a maximum of|not exceed(?:ing)?",
    ">=": r"≥|>=|at least|no (?:less|fewer) than|not (?:less|fewer) than|a minimum of",
    "<": r"<|(?:less|fewer|lower|smaller|younger|shorter) than|under|below",
    ">": r">|(?:more|greater|higher|larger|bigger|older|longer) than|over|above"
    r"|in excess of|upwards? of|exceed(?:s|ed|ing)?",
}
_LIMIT = re.compile(
    rf"(?<![a-z])(?:{'|'.join(f'({words})' for words in _LIMIT_WORDS.values())})"
    rf" ?(?:(?:the )?age (?:of )?)?[$£€¥]?({_NUMBER}|[a-z]+)"
)
_SCALES = {
    "k": 3,
    "thousand": 3,
    "m": 6,
    "mn": 6,
    "million": 6,
    "bn": 9,
    "b": 9,
    "billion": 9,
    "tn": 12,
    "trillion": 12,
}
# Without a currency, "5m" is more often metres.
_MAGNITUDE = re.compile(
    rf"[$£€¥] ?({_NUMBER}) ?({'|'.join(_SCALES)})\b|({_NUMBER})[ -]?(k|bn|tn|thousand|[mb]illion|trillion)\b"
)
_EACH = r"(?:each|every|per|(?:once|twice|times) an?|(?<=\d )an?)"
_INTERVALS = {
    "two weeks": r"fortnightly|(?:each|every|per|once a) fortnight|every (?:two|2|other|second) weeks?",
    "two years": r"biennial(?:ly)?|every (?:two|2|other|second) years?",
    "three months": r"quarterly|(?:each|every|per) quarter|every (?:three|3) months",
    "hour": rf"hourly|{_EACH} hour",
    "day": rf"daily|per diem|every ?day|day-to-day|{_EACH} day",
    "week": rf"weekly|{_EACH} week",
    "month": rf"monthly|{_EACH} month",
    "year": rf"yearly|annual(?:ly)?|per annum|{_EACH} year",
}
_INTERVAL = re.compile(rf"\b(?:{'|'.join(f'({words})' for words in _INTERVALS.values())})\b")
_LOOSE_INTERVAL = re.compile(r"\ban? (hour|day|week|month|year)\b(?! (?:ago|later|after|before|earlier))")
_TIMES = re.compile(r"\b(?:(once) (?:an?|per|each|every|daily|weekly|monthly|yearly)|(twice))\b")
# Each of those three patterns needs one of these stems, which are much quicker to look for.
_INTERVAL_STEM = re.compile("hour|da[iy]|diem|week|fortnight|month|quarter|year|annu|ennial|once|twice")


def limits(text: str) -> set[tuple[str, str]]:
    """Gives each number that is a limit, with its kind: "at least six" has (">=", "6")."""
    found = set()
    for *kinds, word in _LIMIT.findall(text.lower()):
        kind = next(name for name, words in zip(_LIMIT_WORDS, kinds, strict=True) if words)
        found |= {(kind, str(number)) for number in numbers(word)}
    return found


def magnitudes(text: str) -> set[tuple[str, int]]:
    """Gives each number in digits that is multiplied by a word or by letters, with the power of ten."""
    found = _MAGNITUDE.findall(text.lower())
    return {(amount or number, _SCALES[letters or word]) for amount, letters, number, word in found}


def intervals(text: str) -> set[str]:
    text = text.lower()
    if not _INTERVAL_STEM.search(text):
        return set()
    found = {once or twice for once, twice in _TIMES.findall(text)} | set(_LOOSE_INTERVAL.findall(text))
    for groups in _INTERVAL.findall(text):
        found |= {name for name, words in zip(_INTERVALS, groups, strict=True) if words}
    return found
