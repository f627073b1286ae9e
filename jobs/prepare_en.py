"""Builds English pairs, rules, a vocabulary and the tune set from the corpora in $SIMP_DATA."""

import os
import sys
from pathlib import Path

from simp_core.io.storage import read_lines
from simp_core.languages.registry import get_language
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.model.controls import measure
from simp_core.pairs.files import Pair, read_aligned_pairs, read_pairs, write_pairs
from simp_core.pairs.prepare import prepare
from simp_core.rules.mining import mine_rules

# Every fifth of the 2,000 tune sources is held out for all choices; the others are trained on.
TUNE_STRIDE = 5
CORE_WORDS = 2000


def aligned(source: Path, *targets: Path) -> list[Pair]:
    return read_aligned_pairs(str(source), [str(target) for target in targets])


def wikipedia_pairs(data: Path) -> list[Pair]:
    """The bundled model saw a part of WikiLarge that has no public address; the whole stands in for it."""
    if (data / "wikipedia/train.src.gz").exists():
        return aligned(data / "wikipedia/train.src.gz", data / "wikipedia/train.dst.gz")
    return aligned(*(data / f"wikilarge/wiki.full.aner.ori.train.{side}" for side in ("src", "dst")))


def onestop(path: Path) -> list[Pair]:
    blocks = [block.strip().split("\n") for block in "\n".join(read_lines(str(path))).split("*******")]
    step = -1 if path.stem == "ELE-INT" else 1
    return [Pair(*block[::step]) for block in blocks if len(block) == 2]


def instructive(corpus: str, pair: Pair) -> bool:
    """A short run learns most from short pairs with real edits; most tokens of the others are copies."""
    controls = measure(*pair, get_language("en"))
    if corpus == "wikisplit":
        return len(pair.source) <= 200 and controls.splits == 1
    if corpus in ("wikipedia", "medical"):
        return (
            40 <= len(pair.source) <= 190 and 0.5 <= controls.similarity <= 0.88 and controls.difficulty < 1
        )
    return len(pair.source) <= 210 and (controls.similarity <= 0.9 or controls.difficulty <= 0.9)


def hold_out_tune_set(data: Path, output: Path) -> None:
    (output / "tune").mkdir(parents=True, exist_ok=True)
    for corpus, pattern in [("turkcorpus", "tune.*"), ("asset", "asset.valid.*")]:
        for path in (data / corpus).glob(pattern):
            lines = read_lines(str(path))[::TUNE_STRIDE]
            (output / "tune" / (corpus + path.suffix)).write_text("\n".join(lines) + "\n", encoding="utf-8")


def main(data: Path, output: Path) -> None:
    hold_out_tune_set(data, output)
    turk, wikipedia = data / "turkcorpus", data / "wikipedia"
    held_out_files = [turk / "test.truecase.detok.orig", data / "asset/asset.test.orig"]
    held_out = [
        line for path in [*held_out_files, *output.glob("tune/*.orig")] for line in read_lines(str(path))
    ]

    # Pairs that were aligned automatically must share more of their words than those written as rewrites.
    corpora = {
        "turkcorpus": (aligned(turk / "tune.truecase.detok.orig", *sorted(turk.glob("tune.*.simp.*"))), 0.4),
        "onestop": (
            [pair for path in sorted(data.glob("onestopenglish/*.txt")) for pair in onestop(path)],
            0.4,
        ),
        "wikipedia": (wikipedia_pairs(data), 0.7),
        "medical": (
            [pair for path in sorted(wikipedia.glob("medical-*")) for pair in read_pairs(str(path))],
            0.7,
        ),
        "wikisplit": (
            [pair for path in sorted(data.glob("wikisplit/*")) for pair in read_pairs(str(path))],
            0.85,
        ),
    }
    everything, trained = [], []
    for name, (pairs, min_overlap) in corpora.items():
        prepared = prepare(pairs, held_out, min_overlap)
        chosen = [pair for pair in prepared.pairs if instructive(name, pair)]
        write_pairs(str(output / f"{name}.parquet"), chosen)
        trained += chosen
        everything += prepared.pairs
        print(name, prepared.counts())
    rules = mine_rules(everything)
    rules.write(str(output / "rules.parquet"))
    print("rules", len(rules))
    Vocabulary.derive(trained, get_language("en"), CORE_WORDS).write(str(output / "core.txt"))


if __name__ == "__main__":
    if "SIMP_DATA" not in os.environ:
        sys.exit("Set SIMP_DATA to the folder of public corpora; see docs/training.md.")
    main(Path(os.environ["SIMP_DATA"]), Path("runs/en-data"))
