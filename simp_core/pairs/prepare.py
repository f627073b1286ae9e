"""Cleans raw pairs for training, and counts what it drops and why."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from simp_core.languages.base import Language, PairLimits
from simp_core.languages.registry import detect_language
from simp_core.languages.tokens import words
from simp_core.metrics.facts import new_numbers
from simp_core.pairs.files import Pair
from simp_core.pairs.leaks import HeldOut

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
    language = detect_language((pair.source for pair in pairs), "the pairs")
    limits = language.pair_limits
    limits = limits if min_overlap is None else limits._replace(overlap=min_overlap)
    untokenise = language.untokenised
    leaks = HeldOut(map(untokenise, held_out))
    prepared = Prepared()
    seen: set[Pair] = set()
    for raw in pairs:
        prepared.read += 1
        repaired = [language.repaired(side) for side in raw]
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


def _fault(pair: Pair, leaks: HeldOut, seen: set[Pair], limits: PairLimits, language: Language) -> str | None:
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
    if not _SHORTEST <= ratio <= limits.longest or _overlap(source, target, language) < limits.overlap:
        return "misaligned"
    if new_numbers(*pair, language):
        return "adds_number"
    return "adds_name" if language.new_names(*pair) else None


def _overlap(source: list[str], target: list[str], language: Language) -> float:
    """The share of the target's content words that begin like a word of the source."""
    stems = {word[:_STEM] for word in source}
    content = [word for word in target if not language.is_function_word(word)] or target
    return sum(word[:_STEM] in stems for word in content) / len(content)
