"""Scores `en`'s free search on ASSET's test set with the NGSL in each vocabulary mode. Needs $SIMP_DATA."""

import os
from pathlib import Path

from simp_core import Simplifier, Status
from simp_core.evaluation.compare import Scoring, compare
from simp_core.evaluation.testset import TestSet
from simp_core.lexicon.vocabulary import Vocabulary


def main(data: Path) -> None:
    references = [str(path) for path in data.glob("asset/asset.test.simp.*")]
    test, ngsl = (
        TestSet.read(str(data / "asset/asset.test.orig"), references),
        str(data / "vocabulary/ngsl.json"),
    )
    scoring = Scoring(metrics=["sari"], vocabulary=Vocabulary.read(ngsl))
    simplifiers = {
        "copy": Simplifier.load("copy", vocabulary=ngsl),
        "prefer": Simplifier.load(vocabulary=ngsl, min_confidence=0),
        "strict": Simplifier.load(vocabulary=ngsl, vocabulary_mode="strict", min_confidence=0),
    }
    for name, simplifier in simplifiers.items():
        results = simplifier.simplify(test.sources)
        [system] = compare(test, {name: [result.text or "" for result in results]}, scoring).systems
        flagged = sum(result.status == Status.HARD_WORDS for result in results) / len(results)
        scores = (f"{key} {system.scores[key]:.1f}" for key in ("simplicity", "sari"))
        print(name, *scores, f"flagged {flagged:.1%}", flush=True)


if __name__ == "__main__":
    main(Path(os.environ["SIMP_DATA"]))
