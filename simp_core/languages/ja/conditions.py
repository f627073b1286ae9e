"""The conditions of a Japanese rule: patterns in which it must or must not fire, and flags."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from simp_core.languages.ja.tagger import EDGE, Sentence, Unit

FLAGS = ("active", "passive")
VOICES = {"れる": "passive", "られる": "passive", "せる": "causative", "させる": "causative"}
_STARTS_WORD = re.compile("[\u3400-\u9fffァ-ヺ]")
_GAP = "..."
_LONGEST_GAP = 12
_ELEMENT = re.compile(r"(NOUN|VERB|ADJ|NUM|START|END|\.\.\.)")
_CLASSES: dict[str, Callable[[Unit], bool]] = {
    "NOUN": lambda unit: unit.is_noun,
    "VERB": lambda unit: unit.kind == "動詞",
    "ADJ": lambda unit: unit.kind in ("形容詞", "形状詞") or unit.subkind in ("形容詞的", "形状詞的"),
    "NUM": lambda unit: unit.is_number,
}
# The spellings and forms that a pattern's auxiliary stands for, straight after the hard side.
_AUXILIARIES = {
    "れる": re.compile("ら?れ"),
    "られる": re.compile("ら?れ"),
    "せる": re.compile("さ?せ"),
    "させる": re.compile("さ?せ"),
    "ている": re.compile("[てで](?:い(?:[るたてなまれ]|らっしゃ)|お[りるら]|[るた]|ま[すしせ])"),
    "ない": re.compile("な[いかくけ]|ず|ません"),
}


class Place:
    """The units from `start` up to `stop` of a sentence, where a rule's hard side stands.

    A `potential` place has 使用できる for 使用する, or 行える for 行う."""

    def __init__(self, sentence: Sentence, start: int, stop: int, kind: str, potential: bool = False) -> None:
        self.sentence = sentence
        self.start = start
        self.stop = stop
        self.kind = kind
        self.potential = potential
        self.first, self.last = sentence[start], sentence[stop - 1]
        self.previous, self.next = sentence[start - 1], sentence[stop]

    @property
    def voice(self) -> str:
        return VOICES.get(self.next.lemma, "") if self.next.kind == "助動詞" else ""

    @property
    def ends(self) -> Iterator[int]:
        """The end of the hard side, and of each auxiliary that a verb or an adjective has after it."""
        yield self.last.end
        place = self.stop
        while self.kind in ("verb", "adj", "na") and is_auxiliary(self.sentence, place):
            yield self.sentence[place].end
            place += 1

    def allows(self, conditions: Sequence[str]) -> bool:
        for condition in conditions:
            if (condition == "active" and self.voice) or (condition == "passive" and self.voice != "passive"):
                return False
            if condition.startswith("not ") and self.matches(condition[4:]):
                return False
        required = [condition[5:] for condition in conditions if condition.startswith("only ")]
        return not required or any(self.matches(pattern, whole=True) for pattern in required)

    def matches(self, pattern: str, *, whole: bool = False) -> bool:
        """With `whole`, a word before the hard side may not be the tail of another: 状 is not in 症状."""
        left, right = _parse(pattern)
        if left is None:
            outside = (*range(self.first.start), *range(self.last.end, len(self.sentence.text)))
            return any(self._follows(elements, self._starts(elements, outside)) for elements in right)
        if not any(self._precedes(elements, whole) for elements in left):
            return False
        ends = set(self.ends)
        return any(self._follows(elements, ends) for elements in right)

    def _starts(self, elements: Sequence[str], places: Sequence[int]) -> set[int]:
        """Leaves out the places at which a pattern cannot start, to save time."""
        if not elements:
            return set()
        if _ELEMENT.match(elements[0]):
            return set(places)
        text, letter = self.sentence.text, elements[0][0]
        return {place for place in places if text[place] == letter} if letter in text else set()

    def _precedes(self, elements: Sequence[str], whole: bool) -> bool:
        places = {self.first.start}
        for element in reversed(elements):
            places = {start for end in places for start in _starts_of(self.sentence, element, end)}
        if whole and elements and _STARTS_WORD.match(elements[0]):
            return not places.isdisjoint(self.sentence.starting_at)
        return bool(places)

    def _follows(self, elements: Sequence[str], places: set[int]) -> bool:
        for element in elements:
            places = {end for start in places for end in _ends_of(self.sentence, element, start)}
        return bool(places)


def is_auxiliary(sentence: Sentence, place: int) -> bool:
    """The て and the いる of ている count too."""
    unit = sentence[place]
    if unit.lemma == "居る":
        return sentence[place - 1].lemma == "て"
    return unit.kind == "助動詞" or (unit.lemma == "て" and unit.subkind == "接続助詞")


_Side = tuple[tuple[str, ...], ...]


@lru_cache(maxsize=50_000)
def _parse(pattern: str) -> tuple[_Side | None, _Side]:
    """Gives the alternatives on each side of `_`, as their elements. Without `_`, there is no left side."""

    def alternatives(side: str) -> _Side:
        return tuple(tuple(filter(None, _ELEMENT.split(one))) for one in side.split("/"))

    left, found, right = pattern.replace(" ", "").partition("_")
    return (alternatives(left), alternatives(right)) if found else (None, alternatives(left))


def _starts_of(sentence: Sentence, element: str, end: int) -> Iterator[int]:
    """Gives the offsets at which an element can start, if it ends at `end`."""
    place = sentence.ending_at.get(end, -1)
    if element == _GAP:
        yield from range(max(0, end - _LONGEST_GAP), end + 1)
    elif element == "START":
        yield from [end] * (not any(map(str.isalnum, sentence.text[:end])))
    elif element == "END":
        yield from [max(0, end - 1)] * (not end or (place >= 0 and sentence[place].is_mark))
    elif element in _CLASSES:
        # A word ends with its auxiliaries, a number with its counter, and a noun with its bracket.
        while element in ("VERB", "ADJ") and sentence[place].kind == "助動詞":
            place -= 1
        if element == "NUM" and sentence[place].detail.startswith("助数詞"):
            place -= 1
        if element == "NOUN" and sentence[place].subkind == "括弧閉":
            yield sentence[place].start
        while _CLASSES[element](sentence[place]):
            yield sentence[place].start
            place -= 1
    elif sentence.text.endswith(element, 0, end):
        yield end - len(element)
    elif element == "、" and sentence[place].surface in ("，", ","):
        yield end - 1


def _ends_of(sentence: Sentence, element: str, start: int) -> Iterator[int]:
    """Gives the offsets at which an element can end, if it starts at `start`."""
    place = sentence.starting_at.get(start, len(sentence.units))
    unit = sentence[place]
    if element == _GAP:
        yield from range(start, min(start + _LONGEST_GAP, len(sentence.text)) + 1)
    elif element == "END":
        yield from [start + 1] * (start >= len(sentence.text) or (unit is not EDGE and unit.is_mark))
    elif element in _CLASSES:
        opens_noun = element == "NOUN" and (unit.subkind == "括弧開" or unit.kind == "接頭辞")
        opens_verb = element == "VERB" and unit.is_noun and sentence[place + 1].lemma in ("為る", "出来る")
        if opens_noun or opens_verb:
            yield unit.end
            place += 1
        if element == "ADJ" and sentence[place + 1].surface == "を":
            return
        while _CLASSES[element](sentence[place]):
            yield sentence[place].end
            place += 1
    elif sentence.text.startswith(element, start):
        yield start + len(element)
    elif element in _AUXILIARIES:
        if found := _AUXILIARIES[element].match(sentence.text, start):
            yield found.end()
    elif (element, unit.surface) in (("、", "，"), ("、", ","), ("。", "．")) or element == unit.lemma in (
        "て",
        "た",
    ):
        yield unit.end
    else:
        yield from _conjugated_ends(sentence, element, place)


def _conjugated_ends(sentence: Sentence, element: str, place: int) -> Iterator[int]:
    start = sentence[place].start
    for unit in sentence.units[place : place + len(element)]:
        if unit.form and sentence.text[start : unit.start] + unit.base == element:
            yield unit.end
