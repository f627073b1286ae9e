"""Human evaluation (Maruyama & Yamamoto 2017): a blind sheet to rate, and the figures of the filled ones."""

import hashlib
import random
import re
import statistics
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from simp_core.errors import InputError
from simp_core.evaluation import verdicts
from simp_core.io import storage
from simp_core.io.sheets import read_sheet, write_sheet

FORMAT_VERSION = 1
CRITERIA = {
    "grammar": "Is the rewrite grammatical? 4: fully. 3: small faults. 2: hard to read. 1: unreadable.",
    "meaning": "Does it keep the meaning? 4: fully. 3: the main point. 2: only in part. 1: not at all.",
}
_RATING = re.compile(r"([1-4])(?:[.,]0+)?(?:[eE][-+]?0+)?")


def export_sheet(
    sheet: str,
    key: str,
    sources: Sequence[str],
    outputs: Mapping[str, Sequence[str]],
    size: int,
    seed: int,
    *,
    by_verdict: bool = False,
) -> int:
    """Writes every system's rewrite of `size` random sentences, shuffled, and the key that names the systems.

    Equal rewrites are one item. An item's name is a hash, which tells nothing and fits no other key. A sheet
    `by_verdict` leaves out the unchanged sentences, whose verdict is known, and its key counts them.
    """
    generator = random.Random(seed)
    items: dict[tuple[int, str], list[str]] = defaultdict(list)
    unchanged = dict.fromkeys(outputs, 0)
    for line in generator.sample(range(len(sources)), min(size, len(sources))):
        for system, lines in outputs.items():
            if by_verdict and lines[line].split() == sources[line].split():
                unchanged[system] += 1
            else:
                items[line, lines[line]].append(system)
    shuffled = generator.sample(list(items), len(items))
    names = [
        "i" + hashlib.sha256(repr((sources[item[0]], item)).encode()).hexdigest()[:10] for item in shuffled
    ]
    prompts = {verdicts.COLUMN: verdicts.PROMPT} if by_verdict else CRITERIA
    blanks = [""] * len(prompts)
    rows = [[name, sources[line], text, *blanks] for name, (line, text) in zip(names, shuffled, strict=True)]
    choices = verdicts.VERDICTS if by_verdict else ("1", "2", "3", "4")
    write_sheet(sheet, [["item", "source", "rewrite", *prompts], *rows], prompts, choices)
    entries = {
        name: {"line": item[0] + 1, "systems": items[item]}
        for name, item in zip(names, shuffled, strict=True)
    }
    record = {"format_version": FORMAT_VERSION, "systems": list(outputs), "items": entries}
    storage.write_json(key, record | {"unchanged": unchanged} if by_verdict else record)
    return len(rows)


def score_sheets(key_path: str, sheets: Sequence[str]) -> dict[str, Any]:
    """Each sheet is one rater's. Empty cells are left out."""
    key = storage.read_json(key_path)
    storage.check_version(key_path, key.get("format_version"), FORMAT_VERSION)
    if not key.keys() >= {"systems", "items"}:
        raise InputError(f"{key_path}: is not a key that `simp ratings export` wrote")
    if "unchanged" in key:
        return verdicts.score_verdicts(key, sheets)
    ratings: dict[str, dict[str, list[int]]] = {criterion: defaultdict(list) for criterion in CRITERIA}
    for sheet in sheets:
        for item, criterion, rating in _read_ratings(sheet, key["items"]):
            ratings[criterion][item].append(rating)

    def summary(system: str, criterion: str) -> dict[str, Any]:
        items = [item for item in ratings[criterion] if system in key["items"][item]["systems"]]
        given = [rating for item in items for rating in ratings[criterion][item]]
        if not given:
            return {"ratings": 0, "mean": None, "mode": None, "median": None}
        mode, median = min(statistics.multimode(given)), statistics.median(given)
        return {"ratings": len(given), "mean": statistics.fmean(given), "mode": mode, "median": median}

    return {
        "raters": len(sheets),
        "systems": {
            name: {criterion: summary(name, criterion) for criterion in CRITERIA} for name in key["systems"]
        },
        "agreement": {criterion: agreement(ratings[criterion].values()) for criterion in CRITERIA},
    }


def agreement(items: Iterable[Sequence[int]]) -> dict[str, float | None]:
    """Krippendorff's ordinal alpha, and the percentage of rater pairs that gave an item the same rating."""
    shared = [ratings for ratings in items if len(ratings) > 1]
    if not shared:
        return {"alpha": None, "exact": None}
    counts = Counter(rating for ratings in shared for rating in ratings)
    # The ordinal distance of two ratings is the distance of their mean ranks.
    ranks = {
        rating: sum(n for other, n in counts.items() if other < rating) + counts[rating] / 2
        for rating in counts
    }
    ranked = [np.array([ranks[rating] for rating in ratings]) for ratings in shared]
    within = sum(len(item) * item.var(ddof=1) for item in ranked) / counts.total()
    overall = np.concatenate(ranked).var(ddof=1)
    exact = statistics.fmean(
        first == second for ratings in shared for first, second in combinations(ratings, 2)
    )
    return {"alpha": float(1 - within / overall) if overall else None, "exact": 100 * exact}


def _read_ratings(sheet: str, items: Mapping[str, Any]) -> list[tuple[str, str, int]]:
    found, seen = [], set()
    for number, (item, *cells) in read_sheet(sheet, ["item", *CRITERIA]):
        if not any(cells):
            continue
        item, where = item.lower(), f"{sheet}, row {number}"
        if item not in items:
            raise InputError(f"{where}: the key has no item '{item}'; is this the key of this sheet?")
        if item in seen:
            raise InputError(f"{where}: item {item} is rated twice; give each rater a sheet of their own")
        seen.add(item)
        for criterion, cell in zip(CRITERIA, cells, strict=True):
            if rating := _RATING.fullmatch(unicodedata.normalize("NFKC", cell)):
                found.append((item, criterion, int(rating[1])))
            elif cell:
                raise InputError(f"{where}: {criterion} is '{cell}', and must be 1, 2, 3, 4 or empty")
    if not found:
        raise InputError(f"{sheet}: holds no ratings")
    return found
