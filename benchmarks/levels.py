"""Scores settings of a level of the free search, on the held-out tune sources that jobs/prepare_en.py wrote.

Usage: levels.py MODEL LENGTH,SIMILARITY,DIFFICULTY,SPLIT_OVER,BEAM_SIZE,CAUTION ...
"""

import sys
from pathlib import Path

from simp_core.evaluation.compare import Scoring, compare
from simp_core.evaluation.testset import TestSet
from simp_core.model.description import LevelSettings
from simp_core.model.folder import read_model
from simp_core.pipeline.sentences import Pipeline
from simp_core.search.engines import fastest
from simp_core.simplifier import Simplifier
from simp_core.systems.neural import NeuralProposer

TUNE = Path("runs/en-data/tune")


def main(name: str, *settings: str) -> None:
    engine = fastest(read_model(name))
    tests = [
        TestSet.read(f"{TUNE}/{corpus}.orig", [str(path) for path in TUNE.glob(f"{corpus}.[0-9]")])
        for corpus in ("turkcorpus", "asset")
    ]
    for setting in settings:
        length, similarity, difficulty, split_over, beam_size, caution = setting.split(",")
        values = {"length": length, "similarity": similarity, "difficulty": difficulty, "caution": caution}
        level = LevelSettings.parse({**values, "split_over": int(split_over) or None}, setting)
        # The two corpora have the same sources, but for some capitals and spaces.
        results = Simplifier(
            Pipeline(NeuralProposer(engine, level, int(beam_size), retry=True), guard=True)
        ).simplify(tests[1].sources)
        outputs = {name: [result.text or "" for result in results]}
        scoring = Scoring(metrics=["readability", "facts", "operations"])
        turk, asset = (compare(test, outputs, scoring).systems[0].scores for test in tests)
        others = "  ".join(f"{key} {asset[key]:.1f}" for key in ("fkgl", "changes_facts", "copied", "split"))
        print(f"{setting:<22} turkcorpus {turk['sari']:.2f}  asset {asset['sari']:.2f}  {others}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
