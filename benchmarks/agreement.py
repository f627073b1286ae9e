"""Compares the tuned path with plain float32, and a sentence alone with the same in a batch. Times a
loaded Simplifier on one sentence. Needs the tune set of jobs/prepare_en.py."""

import statistics
import time
from pathlib import Path

from simp_core import Simplifier
from simp_core.evaluation.testset import TestSet
from simp_core.metrics.sari import sari
from simp_core.model.folder import read_model
from simp_core.pipeline.sentences import Pipeline
from simp_core.search.torch_engine import TorchEngine
from simp_core.systems.neural import NeuralProposer

TUNE = Path("runs/en-data/tune")
ALONE = 200


def texts(simplifier: Simplifier, sources: list[str]) -> list[str]:
    return [result.text or "" for result in simplifier.simplify(sources)]


def main() -> None:
    test = TestSet.read(f"{TUNE}/asset.orig", [str(path) for path in TUNE.glob("asset.[0-9]")])
    sources, model = list(test.sources), read_model("en").assemble()
    level = model.description.levels["medium"].model_copy(update={"caution": 0})
    for beam_size in (1, 4):
        tuned = Simplifier.load(beam_size=beam_size, min_confidence=0)
        plain = Pipeline(NeuralProposer(TorchEngine(model), level, beam_size, retry=True), guard=True)
        outputs = {"tuned": texts(tuned, sources), "plain": texts(Simplifier(plain), sources)}
        scores = {
            name: round(sari(sources, own, test.references).scores()["sari"], 2)
            for name, own in outputs.items()
        }
        equal = sum(map(str.__eq__, *outputs.values())) / len(sources)
        same, seconds = 0, []
        for source, expected in zip(sources[:ALONE], outputs["tuned"], strict=False):
            started = time.perf_counter()
            same += texts(tuned, [source]) == [expected]
            seconds.append(time.perf_counter() - started)
        *_, slow = statistics.quantiles(seconds, n=20)
        print(
            f"beam {beam_size}: SARI {scores}, {equal:.0%} equal; {same} of {ALONE} the same alone,", end=" "
        )
        print(f"median {statistics.median(seconds):.2f} s, 95th percentile {slow:.2f} s", flush=True)


if __name__ == "__main__":
    main()
