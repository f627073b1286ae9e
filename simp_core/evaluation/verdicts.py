"""Blind sheets on which each output gets one of four verdicts, and the shares of errors and helped."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from simp_core.errors import InputError
from simp_core.io.sheets import read_sheet

COLUMN = "verdict"
VERDICTS = ("wrong", "broken", "helped", "same")
PROMPT = (
    "The first that applies. wrong: says something else, or loses what a reader would act on. "
    "broken: true, but an editor must mend it. helped: true, natural and easier. same: true, but no easier."
)
_SHARES = {"errors": ("wrong", "broken"), **{verdict: (verdict,) for verdict in VERDICTS}}
_Z = 1.96


def score_verdicts(key: Mapping[str, Any], sheets: Sequence[str]) -> dict[str, Any]:
    """Gives each system's shares in per cent, over its judged sentences and those that it left unchanged.

    A sentence counts once. Where judges differ on it, each verdict gets its part of that one count.
    """
    given: defaultdict[str, list[str]] = defaultdict(list)
    for sheet in sheets:
        for item, verdict in _read_verdicts(sheet, key["items"]).items():
            given[item].append(verdict)
    if missing := [item for item in key["items"] if item not in given]:
        raise InputError(
            f"{len(missing)} items have no verdict on any sheet, the first being {missing[0]}; "
            "the shares are over all sentences, so judge every item"
        )
    systems = {}
    for system in key["systems"]:
        judged = [given[item] for item, entry in key["items"].items() if system in entry["systems"]]
        systems[system] = _shares(judged, key["unchanged"][system])
    pairs = [first == second for verdicts in given.values() for first, second in combinations(verdicts, 2)]
    return {"raters": len(sheets), "systems": systems, "agreement": 100 * fmean(pairs) if pairs else None}


def wilson_interval(count: float, total: int) -> tuple[float, float]:
    """Gives the 95% interval of a share, in per cent."""
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(max(0, count * (total - count)) / total + _Z**2 / 4) / (total + _Z**2)
    return 100 * max(0.0, centre - reach), 100 * min(1.0, centre + reach)


def _shares(judged: Sequence[Sequence[str]], unchanged: int) -> dict[str, Any]:
    total = len(judged) + unchanged
    counts: defaultdict[str, float] = defaultdict(float, same=unchanged)
    for verdicts in judged:
        for verdict, votes in Counter(verdicts).items():
            counts[verdict] += votes / len(verdicts)
    sums = {name: sum(counts[verdict] for verdict in verdicts) for name, verdicts in _SHARES.items()}
    return {
        "sentences": total,
        "changed": 100 * len(judged) / total,
        **{name: 100 * count / total for name, count in sums.items()},
        "intervals": {name: wilson_interval(count, total) for name, count in sums.items()},
    }


def _read_verdicts(sheet: str, items: Mapping[str, Any]) -> dict[str, str]:
    found: dict[str, str] = {}
    for number, (item, cell) in read_sheet(sheet, ["item", COLUMN]):
        verdict, item = unicodedata.normalize("NFKC", cell).lower(), item.lower()
        if not verdict:
            continue
        where = f"{sheet}, row {number}"
        if item not in items:
            raise InputError(f"{where}: the key has no item '{item}'; is this the key of this sheet?")
        if item in found:
            raise InputError(f"{where}: item {item} is judged twice; give each judge a sheet of their own")
        if verdict not in VERDICTS:
            raise InputError(f"{where}: the verdict is '{cell}', and must be {', '.join(VERDICTS)} or empty")
        found[item] = verdict
    if not found:
        raise InputError(f"{sheet}: holds no verdicts")
    return found
