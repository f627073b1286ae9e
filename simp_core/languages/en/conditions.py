"""The conditions of an English rule: patterns in which it must or must not fire, and flags."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from simp_core.languages.en.forms import MODALS, possible_lemmas
from simp_core.languages.en.tagger import Tagged
from simp_core.languages.tokens import keys

FLAGS = ("active", "passive", "object", "no-object", "singular", "plural")
_GAP = "..."
_LONGEST_GAP = 5
_BE = frozenset(
    ["be", "am", "is", "are", "was", "were", "been", "being", "isn't", "aren't", "wasn't", "weren't", "it's"]
)
_HAVE = re.compile(r"(?:have|has|had)(?:n't)?|having|\w+'(?:ve|d)")
_OBJECT_STARTS = ("DT", "PDT", "PRP", "PRP$", "CD", "NN", "NNS", "NNP", "NNPS", "JJ", "JJR", "JJS", "$")
_CLASSES: dict[str, Callable[[Tagged], bool]] = {
    "DET": lambda word: word.tag in ("DT", "PDT", "PRP$", "WP$") or word.role == "poss",
    "NUM": lambda word: word.tag in ("CD", "$") or word.key[0].isdigit() or word.key in "$£€",
    "NOUN": lambda word: word.tag.startswith("NN"),
    "ADJ": lambda word: word.tag.startswith("JJ") or word.role == "amod",
    "ADV": lambda word: word.tag.startswith("RB"),
    "VERB": lambda word: word.tag.startswith("VB"),
    "ING": lambda word: word.tag == "VBG",
    "PRON": lambda word: word.tag == "PRP",
    "PREP": lambda word: word.tag in ("IN", "TO"),
    "BE": lambda word: word.key in _BE,
    "MODAL": lambda word: word.tag == "MD" or word.key in MODALS,
    "END": lambda word: word.key in '.,;:!?)]–—"”',
    "START": lambda word: False,
}


class _Element(NamedTuple):
    """One place of a pattern. `choices` are words and the names of classes, and `classes` test for those."""

    choices: frozenset[str]
    classes: tuple[Callable[[Tagged], bool], ...]

    def cannot_be_among(self, lemmas: set[str]) -> bool:
        return not self.classes and _GAP not in self.choices and self.choices.isdisjoint(lemmas)


_Pattern = tuple[_Element, ...]


class Place:
    """A sentence's words from `start` up to `stop`, where a rule's hard side stands with the tag `tag`.

    `lemmas` are the possible lemmas of all the sentence's words.
    """

    def __init__(self, words: Sequence[Tagged], lemmas: set[str], start: int, stop: int, tag: str) -> None:
        self.words = words
        self.lemmas = lemmas
        self.start = start
        self.stop = stop
        self.tag = tag

    @property
    def before(self) -> Sequence[Tagged]:
        """The nearest word first."""
        return self.words[: self.start][::-1]

    @property
    def after(self) -> Sequence[Tagged]:
        return self.words[self.stop :]

    @property
    def is_passive(self) -> bool:
        """Any participle counts that does not follow a form of "have"."""
        auxiliary = next((word.key for word in self.before if not word.tag.startswith("RB")), "")
        return self.tag == "VBN" and not _HAVE.fullmatch(auxiliary)

    @property
    def has_object(self) -> bool:
        if self.is_passive:
            return True
        return any(word.tag in _OBJECT_STARTS or word.role == "amod" for word in self.after[:1])

    def allows(self, conditions: tuple[str, ...]) -> bool:
        flags, forbidden, required = _sort(conditions)
        if not all(map(self._has, flags)) or any(map(self._matches, forbidden)):
            return False
        return not required or any(map(self._matches, required))

    def _has(self, flag: str) -> bool:
        if flag in ("active", "passive"):
            return self.is_passive == (flag == "passive")
        if flag in ("object", "no-object"):
            return self.has_object == (flag == "object")
        return (self.tag == "NNS") == (flag == "plural")

    def _matches(self, pattern: str) -> bool:
        left, right = _parse(pattern)
        if right and right[0].cannot_be_among(self.lemmas):
            return False
        if left is not None:
            return _begins(left, self.before, edge="START") and _begins(right, self.after, edge="END")
        # A form of the hard word itself counts only as spelled, or "not contain" would match every use.
        own = {word.key for word in self.words[self.start : self.stop]}
        if len(right) == 1 and any(word.endswith(("ing", "ed")) for word in own & right[0].choices):
            return True
        outside = [*range(self.start), *range(self.stop, len(self.words))]
        return any(_begins(right, self.words[place:], edge="END") for place in outside)


@lru_cache(maxsize=50_000)
def _sort(conditions: tuple[str, ...]) -> tuple[list[str], list[str], list[str]]:
    """Gives the flags, the patterns that must not match, and those of which one must."""
    flags = [condition for condition in conditions if condition in FLAGS]
    forbidden = [condition[4:] for condition in conditions if condition.startswith("not ")]
    required = [condition[5:] for condition in conditions if condition.startswith("only ")]
    return flags, forbidden, required


@lru_cache(maxsize=50_000)
def _parse(pattern: str) -> tuple[_Pattern | None, _Pattern]:
    """Gives the elements on each side of `_`, the nearest first. Without `_`, there is no left side."""
    left, found, right = pattern.partition("_")
    first, second = (tuple(map(_element, side.split())) for side in (left, right))
    return (first[::-1], second) if found else (None, first)


@lru_cache(maxsize=50_000)
def _element(text: str) -> _Element:
    choices = frozenset(map(_choice, text.split("/")))
    return _Element(choices, tuple(_CLASSES[name] for name in choices.intersection(_CLASSES)))


def _choice(text: str) -> str:
    if text in _CLASSES or (text.isalpha() and text.islower()):
        return text
    return " ".join(keys(text)).replace(". . .", _GAP)


def _begins(pattern: _Pattern, words: Sequence[Tagged], edge: str) -> bool:
    """`edge` is the class that stands for the place where the words run out."""
    if not pattern:
        return True
    choices, classes = pattern[0]
    if _GAP in choices:
        return any(_begins(pattern[1:], words[skipped:], edge) for skipped in range(_LONGEST_GAP + 1))
    if not words:
        return edge in choices
    word = words[0]
    fits = not choices.isdisjoint(possible_lemmas(word.key)) or any(has(word) for has in classes)
    return fits and _begins(pattern[1:], words[1:], edge)
