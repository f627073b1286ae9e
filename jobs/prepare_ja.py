"""Builds the pairs, rules, vocabulary and test sets of jobs/recipes/ja/ from the corpora in $SIMP_DATA."""

import os
import sys
from itertools import pairwise
from pathlib import Path

from simp_core.io import storage
from simp_core.io.sheets import read_sheet
from simp_core.languages.registry import get_language
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.pairs.files import SNOW_COLUMNS, Pair, read_pairs, write_pairs
from simp_core.pairs.prepare import prepare
from simp_core.pairs.selection import draw, in_band, likeness
from simp_core.rules.importing import import_rules
from simp_core.rules.mining import mine_rules
from simp_core.rules.table import RuleTable

CORE_WORDS = 2000
LEXICON_WEIGHT = 0.8
# Training validates on this many of the tune rows.
QUICK_TUNE = 1000
BAND_EDGES = (0.0, 0.4, 0.6, 0.8, 1.0)
BAND_SIZES = (2000, 4000, 6000, 8000)
BAND_TEST = 100
TRAINED_PER_TUNED = 20


def write_set(path: Path, pairs: list[Pair]) -> None:
    for suffix, lines in zip(Pair._fields, zip(*pairs, strict=True), strict=True):
        storage.write_bytes(f"{path}.{suffix}", "".join(f"{line}\n" for line in lines).encode())


def write_bands(pairs: list[Pair], output: Path) -> None:
    """The second experiment has a split of its own, from all of T15."""
    scores = likeness(pairs)
    bands = {f"{low}-{high}": in_band(pairs, scores, low, high) for low, high in pairwise(BAND_EDGES)}
    print("bands", {name: len(band) for name, band in bands.items()})
    test = [pair for band in bands.values() for pair in draw(band, BAND_TEST)]
    write_set(output / "test", test)
    tested = {pair.source for pair in test}
    for name, band in bands.items():
        rest = [pair for pair in draw(band, len(band)) if pair.source not in tested]
        for size in BAND_SIZES:
            write_pairs(str(output / f"{name}-{size}.parquet"), rest[:size])
            write_set(output / f"{name}-{size}", rest[-size // TRAINED_PER_TUNED :])


def bundled_rules(pairs: list[Pair], lexicon: RuleTable, core: Vocabulary) -> RuleTable:
    """The rules that several sources show. A hard word without one gets those that a single source shows,
    or else the lexicon's likeliest core word."""
    japanese, mined = get_language("ja"), list(mine_rules(pairs, min_support=1))
    rules = [rule for rule in mined if rule.support > 1]
    covered = {rule.hard.split()[0] for rule in rules}
    covered.update(word for pair in pairs for word in japanese.spaced(pair.target).split())
    rules += [rule for rule in mined if rule.hard.split()[0] not in covered]
    shown = {word for pair in pairs for word in japanese.spaced(pair.source).split()} | core.words
    added = {
        rule.hard: rule._replace(weight=LEXICON_WEIGHT)
        for rule in sorted(lexicon, key=lambda rule: rule.weight)
        if rule.simple in core.words and rule.hard not in shown
    }
    return RuleTable.of([*rules, *added.values()])


def main(data: Path, output: Path) -> None:
    rows = read_sheet(str(data / "snow/T15-2020.1.7.xlsx"), ("id", *SNOW_COLUMNS))
    t15 = {int(number): Pair(*sides) for _, (number, *sides) in rows if number}
    test, tune = ([pair for number, pair in t15.items() if number % 10 == digit] for digit in (0, 9))
    train = [pair for number, pair in t15.items() if number % 10 not in (0, 9)]
    for name, pairs in {"test": test, "tune": tune, "quick-tune": draw(tune, QUICK_TUNE)}.items():
        write_set(output / name, pairs)
    write_pairs(str(output / "t15.parquet"), train)
    write_pairs(str(output / "t15-changed.parquet"), [pair for pair in train if pair.source != pair.target])

    t23 = prepare(read_pairs(str(min(data.glob("snow/*T23*.xlsx")))), [pair.source for pair in test + tune])
    write_pairs(str(output / "t23.parquet"), t23.pairs)
    print("t23", t23.counts())

    core = Vocabulary.derive(train, get_language("ja"), CORE_WORDS)
    core.write(str(output / "core.txt"))
    Vocabulary.read(str(data / "vocabulary/ja-word-levels.tsv")).write(str(output / "beginner.txt"))
    lexicon = import_rules(str(data / "rules/ja-paraphrases.tsv"))[0]
    lexicon.write(str(output / "paraphrases.parquet"))
    mine_rules(train).write(str(output / "t15-rules.parquet"))
    bundled_rules(train + t23.pairs, lexicon, core).write(str(output / "rules.parquet"))
    write_bands(list(t15.values()), output / "bands")


if __name__ == "__main__":
    if "SIMP_DATA" not in os.environ:
        sys.exit("Set SIMP_DATA to the folder of public corpora; see docs/training.md.")
    main(Path(os.environ["SIMP_DATA"]), Path("runs/ja-data"))
