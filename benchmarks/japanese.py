"""Trains the systems of Table IV in docs/japanese.md, and scores them and the bundled model.

Usage: japanese.py SET [ROW...], after jobs/prepare_ja.py. SET is tune, quick-tune or test. It resumes.
"""

import sys
from typing import Any

import torch

from simp_core.evaluation.compare import Scoring, compare
from simp_core.evaluation.testset import TestSet
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.simplifier import Simplifier
from simp_core.sweeps.cells import train
from simp_core.training.baselines import parse_recipe
from simp_core.training.recipe_files import read_values

DATA = "runs/ja-data"
BASELINES = ("lexical", "phrase-based")
# The recipes that a row needs, its own last.
TRAINED = {name: [name] for name in (*BASELINES, "lstm")}
TRAINED |= {name: ["base", name] for name in ("plain", "dmass-dcss")}
# Without its judge, the model rewrites freely, as the paper's systems do.
FREE = {"model": "ja", "min_confidence": 0}
STRICT = {**FREE, "vocabulary": "core", "vocabulary_mode": "strict"}
BUNDLED: dict[str, dict[str, Any]] = {
    "copy": {"model": "copy"},
    "ja-no-guard": {**FREE, "guard": False},
    "ja": FREE,
    "ja-strict-no-guard": {**STRICT, "guard": False},
    "ja-strict": STRICT,
}


def load(row: str) -> Simplifier:
    if row in BUNDLED:
        return Simplifier.load(**BUNDLED[row])
    # The recipes ask for bfloat16, which is slow on a CPU without its instructions.
    overrides = [] if row in BASELINES else ["precision=float32"]
    for name in TRAINED[row]:
        path = f"jobs/recipes/ja/{name}.yaml"
        train(parse_recipe(read_values(path, overrides), path))
    return Simplifier.load(f"runs/ja/{row}/model", guard=False)


def main(name: str, *rows: str) -> None:
    torch.set_flush_denormal(True)
    test = TestSet.read(f"{DATA}/{name}.source", [f"{DATA}/{name}.target"])
    scoring = Scoring("sentence", ["bleu", "facts"], Vocabulary.read(f"{DATA}/core.txt"))
    for row in rows or [*TRAINED, *BUNDLED]:
        results = load(row).simplify(test.sources)
        [system] = compare(test, {row: [result.text or "" for result in results]}, scoring).systems
        low, high = system.intervals["sari"]
        scores = (
            f"{key} {system.scores[key]:.2f}" for key in ("s_bleu", "simplicity", "changes_facts", "sari")
        )
        shares = {status: sum(r.status == status for r in results) for status in ("hard_words", "unsafe")}
        print(row, *scores, f"±{(high - low) / 2:.2f}", shares, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
