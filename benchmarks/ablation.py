"""Trains a base, forks it into plain, +DCSS, +DMASS and both with the same further steps, and scores them.

Usage: ablation.py RECIPE FURTHER_STEPS MEMORY_LAYER [key=value ...], after jobs/prepare_en.py. The scores are
on the test set of TurkCorpus in $SIMP_DATA. The same command resumes it.
"""

import os
import sys
from pathlib import Path

from simp_core.cluster.session import ray_session
from simp_core.cluster.train import train
from simp_core.evaluation.compare import Scoring, compare
from simp_core.evaluation.testset import TestSet
from simp_core.simplifier import Simplifier
from simp_core.training.recipe import Recipe
from simp_core.training.start import recipe_rules

RULE_SCORES = [
    f"{band}_rule_{score}" for band in ("rare", "frequent") for score in ("precision", "recall", "f1")
]


def main(path: str, further_steps: str, memory_layer: str, *overrides: str) -> None:
    base, memory, critic = (
        Recipe.read(path, overrides),
        f"model.memory={{layer: {memory_layer}}}",
        "critic={}",
    )
    arms = {"plain": [], "dcss": [critic], "dmass": [memory], "both": [memory, critic]}
    with ray_session():
        start = train(base).model
        fork = [
            f"start_from={start}",
            f"steps={further_steps}",
            f"learning_rate={base.learning_rate / 2}",
            "seed=1",
        ]
        models = {
            arm: train(Recipe.read(path, [*overrides, *fork, f"output={base.output}-{arm}", *settings])).model
            for arm, settings in arms.items()
        }
    turk = Path(os.environ["SIMP_DATA"], "turkcorpus")
    references = [str(file) for file in sorted(turk.glob("test.truecase.detok.simp.*"))]
    test = TestSet.read(str(turk / "test.truecase.detok.orig"), references)
    outputs = {
        arm: [result.text or "" for result in Simplifier.load(model).simplify(test.sources)]
        for arm, model in models.items()
    }
    comparison = compare(test, outputs, Scoring(metrics=["sari"], rules=recipe_rules(base)))
    for system in comparison.systems:
        cells = [
            f"{system.scores[key]:.1f} ±{(system.intervals[key][1] - system.intervals[key][0]) / 2:.1f}"
            for key in ("sari", "rule_f1")
        ]
        print(
            "|", " | ".join([system.name, *cells, *(f"{system.scores[key]:.0f}" for key in RULE_SCORES)]), "|"
        )
    for found in comparison.differences:
        if found.baseline == "plain" and found.metric in ("sari", "rule_f1"):
            print(f"{found.system} - plain, {found.metric}: {found.difference:+.2f}, p = {found.p_value:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
