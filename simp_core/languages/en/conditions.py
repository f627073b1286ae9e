"""The conditions of an English rule: patterns in which it must or must not fire, and flags."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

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

_Pattern = tuple[frozenset[str], ...]


class Place:
    """A sentence's words from `start` up to `stop`, where a rule's hard side stands with the tag `tag`."""

    def __init__(self, words: Sequence[Tagged], start: int, stop: int, tag: str) -> None:
        self.words = words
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

    def allows(self, conditions: Sequence[str]) -> bool:
        required = [condition[5:] for condition in conditions if condition.startswith("only ")]
        for condition in conditions:
            if condition in FLAGS and not self._has(condition):
                return False
            if condition.startswith("not ") and self._matches(condition[4:]):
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
        if left is not None:
            return _begins(left, self.before, edge="START") and _begins(right, self.after, edge="END")
        # A form of the hard word itself counts only as spelled, or "not contain" would match every use.
        own = {word.key for word in self.words[self.start : self.stop]}
        if len(right) == 1 and any(word.endswith(("ing", "ed")) for word in own & right[0]):
            return True
        outside = [*range(self.start), *range(self.stop, len(self.words))]
        return any(_begins(right, self.words[place:], edge="END") for place in outside)


@lru_cache(maxsize=50_000)
def _parse(pattern: str) -> tuple[_Pattern | None, _Pattern]:
    """Gives the elements on each side of `_`, the nearest first. Without `_`, there is no left side."""

    def elements(text: str) -> _Pattern:
        return tuple(
            frozenset(
                word if word in _CLASSES else " ".join(keys(word)).replace(". . .", _GAP)
                for word in part.split("/")
            )
            for part in text.split()
        )

    left, found, right = pattern.partition("_")
    return (elements(left)[::-1], elements(right)) if found else (None, elements(left))


def _begins(pattern: _Pattern, words: Sequence[Tagged], edge: str) -> bool:
    """`edge` is the class that stands for the place where the words run out."""
    if not pattern:
        return True
    first, rest = pattern[0], pattern[1:]
    if _GAP in first:
        return any(_begins(rest, words[skipped:], edge) for skipped in range(_LONGEST_GAP + 1))
    if not words:
        return edge in first
    word = words[0]
    fits = not first.isdisjoint(possible_lemmas(word.key)) or any(
        _CLASSES[name](word) for name in first.intersection(_CLASSES)
    )
    return fits and _begins(rest, words[1:], edge)
