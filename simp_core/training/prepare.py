"""Cleans raw pairs for training, and counts what it drops and why."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from simp_core.metrics.facts import new_numbers
from simp_core.text.english import English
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
MIN_OVERLAP = 0.4
_LENGTH_RATIOS = (0.25, 1.75)
_STEM = 4


@dataclass
class Prepared:
    """Each pair that was read is kept, or counted under the first reason that applies to it."""

    pairs: list[Pair] = field(default_factory=list)
    read: int = 0
    detokenised: int = 0
    repaired: int = 0
    dropped: dict[str, int] = field(default_factory=lambda: dict.fromkeys(REASONS, 0))

    def counts(self) -> dict[str, int]:
        changed = {"detokenised": self.detokenised, "repaired": self.repaired}
        return {"read": self.read, **changed, **self.dropped, "kept": len(self.pairs)}


def prepare(
    pairs: Iterable[Pair], held_out: Iterable[str] = (), min_overlap: float = MIN_OVERLAP
) -> Prepared:
    leaks = HeldOut(undo_tokenisation(sentence) for sentence in held_out)
    prepared = Prepared()
    seen: set[Pair] = set()
    for raw in pairs:
        prepared.read += 1
        repaired = [repair_encoding(side) for side in raw]
        sides = [" ".join(side.split()) for side in repaired if side is not None]
        if len(sides) < 2:
            prepared.dropped["mojibake"] += 1
            continue
        pair = Pair(*map(undo_tokenisation, sides))
        prepared.repaired += repaired != list(raw)
        prepared.detokenised += sides != list(pair)
        if reason := _fault(pair, leaks, seen, min_overlap):
            prepared.dropped[reason] += 1
        else:
            prepared.pairs.append(pair)
        seen.add(pair)
    return prepared


def _fault(pair: Pair, leaks: HeldOut, seen: set[Pair], min_overlap: float) -> str | None:
    source, target = words(pair.source), words(pair.target)
    if not source or not target:
        return "empty"
    if leaks.matches(pair.source) or leaks.matches(pair.target):
        return "held_out"
    if pair in seen:
        return "duplicate"
    if source == target:
        return "unchanged"
    shortest, longest = _LENGTH_RATIOS
    if (
        not shortest <= len(pair.target) / len(pair.source) <= longest
        or _overlap(source, target) < min_overlap
    ):
        return "misaligned"
    if new_numbers(*pair, English()):
        return "adds_number"
    return "adds_name" if English().new_names(*pair) else None


def _overlap(source: list[str], target: list[str]) -> float:
    """The share of the target's content words that begin like a word of the source."""
    stems = {word[:_STEM] for word in source}
    content = [word for word in target if not is_function_word(word)] or target
    return sum(word[:_STEM] in stems for word in content) / len(content)
