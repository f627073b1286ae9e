"""Cleans raw pairs for training, and counts what it drops and why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from simp_core.metrics.facts import new_numbers
from simp_core.text.language import Language, detect_language, get_language
from simp_core.text.repair import repair_encoding, undo_tokenisation
from simp_core.text.words import is_function_word, words
from simp_core.training.leaks import HeldOut
from simp_core.training.pairs import Pair

REASONS = (
    "empty",
    "mojibake",
    "held_out",
    "duplicate",
    "unchanged",
    "misaligned",
    "adds_number",
    "adds_name",
)
_SHORTEST = 0.25
_STEM = 4


class _Limits(NamedTuple):
    """The least `overlap`, the `longest` target as a multiple of its source, and whether a pair may be
    `unchanged`."""

    overlap: float
    longest: float
    unchanged: bool


# Easy Japanese explains a hard word with several, and leaves a sentence without one alone.
_LIMITS = {"en": _Limits(0.4, 1.75, unchanged=False), "ja": _Limits(0, 3, unchanged=True)}


@dataclass
class Prepared:
    """Each pair that was read is kept, or counted under the first reason that applies to it."""

    pairs: list[Pair] = field(default_factory=list)
    read: int = 0
    detokenised: int = 0
    repaired: int = 0
    dropped: dict[str, int] = field(default_factory=lambda: dict.fromkeys(REASONS, 0))

    def narrow(self, reason: str, kept: list[Pair]) -> None:
        self.dropped[reason], self.pairs = len(self.pairs) - len(kept), kept

    def counts(self) -> dict[str, int]:
        changed = {"detokenised": self.detokenised, "repaired": self.repaired}
        return {"read": self.read, **changed, **self.dropped, "kept": len(self.pairs)}


def prepare(
    pairs: Sequence[Pair], held_out: Iterable[str] = (), min_overlap: float | None = None
) -> Prepared:
    language = get_language(detect_language((pair.source for pair in pairs), "the pairs"))
    limits = _LIMITS[language.code]
    limits = limits if min_overlap is None else limits._replace(overlap=min_overlap)
    untokenise = undo_tokenisation if language.code == "en" else str.strip
    leaks = HeldOut(map(untokenise, held_out))
    prepared = Prepared()
    seen: set[Pair] = set()
    for raw in pairs:
        prepared.read += 1
        repaired = [repair_encoding(side) if language.code == "en" else side for side in raw]
        sides = [" ".join(side.split()) for side in repaired if side is not None]
        if len(sides) < 2:
            prepared.dropped["mojibake"] += 1
            continue
        pair = Pair(*map(untokenise, sides))
        prepared.repaired += repaired != list(raw)
        prepared.detokenised += sides != list(pair)
        if reason := _fault(pair, leaks, seen, limits, language):
            prepared.dropped[reason] += 1
        else:
            prepared.pairs.append(pair)
        seen.add(pair)
    return prepared


def _fault(pair: Pair, leaks: HeldOut, seen: set[Pair], limits: _Limits, language: Language) -> str | None:
    source, target = (words(language.spaced(side)) for side in pair)
    if not source or not target:
        return "empty"
    if leaks.matches(pair.source) or leaks.matches(pair.target):
        return "held_out"
    if pair in seen:
        return "duplicate"
    if source == target and not limits.unchanged:
        return "unchanged"
    ratio = len(pair.target) / len(pair.source)
    if not _SHORTEST <= ratio <= limits.longest or _overlap(source, target) < limits.overlap:
        return "misaligned"
    if new_numbers(*pair, language):
        return "adds_number"
    return "adds_name" if language.new_names(*pair) else None


def _overlap(source: list[str], target: list[str]) -> float:
    """The share of the target's content words that begin like a word of the source."""
    stems = {word[:_STEM] for word in source}
    content = [word for word in target if not is_function_word(word)] or target
    return sum(word[:_STEM] in stems for word in content) / len(content)
