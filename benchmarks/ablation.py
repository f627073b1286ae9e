"""Trains the rows of the ablation in docs/dmass.md, and scores them on the test set of TurkCorpus.

Usage: ablation.py pretrained|scratch|depths, after jobs/prepare_en.py and with $SIMP_DATA. It resumes.
"""

import os
import sys
from pathlib import Path

import torch

from simp_core.evaluation.compare import Scoring, compare
from simp_core.evaluation.testset import TestSet
from simp_core.simplifier import Simplifier
from simp_core.sweeps.cells import train
from simp_core.training.recipe import Recipe
from simp_core.training.start import recipe_rules

RECIPES = Path("jobs/recipes/ablation")
# Each arm's further steps, and the decoder layer that asks the memory.
FORKS = {"pretrained": (150, 6), "scratch": (400, 2)}
DEPTH_STEPS = 500
RULE_SCORES = [
    f"{band}_rule_{score}" for band in ("rare", "frequent") for score in ("precision", "recall", "f1")
]


def read(name: str, *overrides: str) -> Recipe:
    return Recipe.read(str(RECIPES / f"{name}.yaml"), overrides)


def arms(name: str) -> dict[str, Recipe]:
    base, (steps, layer) = read(name), FORKS[name]
    fork = [
        f"start_from={base.output}/model",
        f"steps={steps}",
        f"learning_rate={base.learning_rate / 2}",
        "seed=1",
    ]
    memory, critic = f"model.memory={{layer: {layer}, hide: 0.2}}", "critic={}"
    changes = {"plain": [], "dcss": [critic], "dmass": [memory], "both": [memory, critic]}
    if name == "scratch":
        changes["stored-only"] = [f"model.memory={{layer: {layer}}}", critic]
    return {arm: read(name, *fork, f"output={base.output}-{arm}", *own) for arm, own in changes.items()}


def depths() -> dict[str, Recipe]:
    rows = {"lstm": ["lstm"], **{f"layers-{n}": ["scratch", f"model.backbone.layers={n}"] for n in (1, 2, 4)}}
    return {
        row: read(*own, f"steps={DEPTH_STEPS}", f"output=runs/ablation/{row}") for row, own in rows.items()
    }


def print_table(recipes: dict[str, Recipe]) -> None:
    turk = Path(os.environ["SIMP_DATA"], "turkcorpus")
    references = [str(file) for file in sorted(turk.glob("test.truecase.detok.simp.*"))]
    test = TestSet.read(str(turk / "test.truecase.detok.orig"), references)
    outputs = {
        row: [
            result.text or ""
            for result in Simplifier.load(f"{recipe.output}/model", guard=False).simplify(test.sources)
        ]
        for row, recipe in recipes.items()
    }
    first = next(iter(recipes))
    comparison = compare(test, outputs, Scoring(metrics=["sari"], rules=recipe_rules(recipes[first])))
    for system in comparison.systems:
        cells = [
            f"{system.scores[key]:.1f} ±{(system.intervals[key][1] - system.intervals[key][0]) / 2:.1f}"
            for key in ("sari", "rule_f1")
        ]
        print(
            "|", " | ".join([system.name, *cells, *(f"{system.scores[key]:.0f}" for key in RULE_SCORES)]), "|"
        )
    for found in comparison.differences:
        if found.baseline == first and found.metric in ("sari", "rule_f1"):
            print(
                f"{found.system} - {first}, {found.metric}: {found.difference:+.2f}, p = {found.p_value:.3f}"
            )


def main(part: str) -> None:
    torch.set_flush_denormal(True)
    recipes = depths() if part == "depths" else arms(part)
    for recipe in [*([read(part)] if part in FORKS else []), *recipes.values()]:
        train(recipe)
    print_table(recipes)


if __name__ == "__main__":
    main(*sys.argv[1:])
