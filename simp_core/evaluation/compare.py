"""Scores systems on one test set, with intervals, signatures and paired tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import combinations
from typing import Any, get_args

from simp_core.evaluation.bootstrap import RESAMPLES, SEED, interval, p_value, resample
from simp_core.evaluation.testset import TestSet
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.metrics.bleu import bleu
from simp_core.metrics.facts import facts
from simp_core.metrics.meaning import EntailmentModel
from simp_core.metrics.measure import Measure
from simp_core.metrics.operations import operations
from simp_core.metrics.readability import readability, simplicity
from simp_core.metrics.rule_use import rule_use
from simp_core.metrics.sari import sari
from simp_core.options import Metric, SariVariant
from simp_core.rules.table import RuleTable


@dataclass(frozen=True)
class Scoring:
    """Which measures to take. SARI is always taken; the last three add theirs."""

    sari: SariVariant = "corpus"
    metrics: Sequence[Metric] = get_args(Metric)
    vocabulary: Vocabulary | None = None
    rules: RuleTable | None = None
    entailment: EntailmentModel | None = None


@dataclass(frozen=True)
class System:
    """`measures` starts with SARI."""

    name: str
    outputs: list[str]
    measures: list[Measure]
    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Difference:
    """The score of `system` less that of `baseline`."""

    baseline: str
    system: str
    metric: str
    difference: float
    interval: tuple[float, float]
    p_value: float


@dataclass(frozen=True)
class Comparison:
    test_set: TestSet
    systems: list[System]
    differences: list[Difference]
    signatures: dict[str, str]
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        """The first system's scores also stand at the top level."""
        return {
            **self.systems[0].scores,
            "sentences": len(self.test_set.sources),
            "language": self.test_set.language.code,
            "signatures": self.signatures,
            "systems": [{"name": s.name, **s.scores, "intervals": s.intervals} for s in self.systems],
            "differences": [vars(difference) for difference in self.differences],
            "warnings": self.warnings,
        }


def compare(test_set: TestSet, outputs: Mapping[str, list[str]], scoring: Scoring) -> Comparison:
    measures = {name: list(_measure(test_set, lines, scoring)) for name, lines in outputs.items()}
    resampled = iter(resample([measure for taken in measures.values() for measure in taken]))
    systems, samples = [], {}
    for name, taken in measures.items():
        samples[name] = {key: values for _ in taken for key, values in next(resampled).items()}
        scores = {key: value for measure in taken for key, value in measure.scores().items()}
        systems.append(
            System(name, outputs[name], taken, scores, {k: interval(v) for k, v in samples[name].items()})
        )

    differences = []
    for first, second in combinations(systems, 2):
        for key in first.scores:
            gap, gaps = (
                second.scores[key] - first.scores[key],
                samples[second.name][key] - samples[first.name][key],
            )
            differences.append(
                Difference(first.name, second.name, key, gap, interval(gaps), p_value(gap, gaps))
            )

    common = f"lang:{test_set.language.signature}|bootstrap:{RESAMPLES},{SEED}|simp:{version('simp-core')}"
    signatures = {
        key: f"{measure.signature}|{common}" for measure in systems[0].measures for key in measure.scores()
    }
    return Comparison(test_set, systems, differences, signatures, list(_warnings(test_set, outputs, scoring)))


def _measure(test_set: TestSet, outputs: list[str], scoring: Scoring) -> Iterator[Measure]:
    language, sources = test_set.language, test_set.sources
    old, new = [*map(language.segment, sources)], [*map(language.segment, outputs)]
    wanted = [[*map(language.segment, row)] for row in test_set.references]
    yield sari(old, new, wanted, scoring.sari)
    if "bleu" in scoring.metrics:
        yield bleu(new, wanted)
    if "readability" in scoring.metrics:
        yield readability(outputs, language)
    if scoring.vocabulary:
        yield simplicity(outputs, scoring.vocabulary, language)
    if "facts" in scoring.metrics:
        yield facts(sources, outputs, language)
    if scoring.entailment:
        yield scoring.entailment.meaning(sources, outputs)
    if "operations" in scoring.metrics:
        yield operations(sources, outputs, language)
    if scoring.rules is not None:
        yield rule_use(old, new, wanted, scoring.rules)


def _warnings(test_set: TestSet, outputs: Mapping[str, list[str]], scoring: Scoring) -> Iterator[str]:
    def tokenised(lines: Sequence[str]) -> bool:
        return sum(line.endswith(" .") for line in lines) >= sum(line.endswith(".") for line in lines) / 2

    spaced = test_set.language.writes_spaces
    if spaced and scoring.sari != "corpus" and not tokenised(test_set.sources):
        yield f"{scoring.sari} SARI is meant for tokenised text, and {test_set.path} is not tokenised"
    for name, lines in outputs.items():
        if empty := lines.count(""):
            yield f"{name}: {empty} of {len(lines)} outputs are empty, and are scored as deleting everything"
        if spaced and tokenised(lines) != tokenised(test_set.sources):
            yield f"only one of {name} and {test_set.path} is tokenised, so some equal words will not match"
        if spaced and "facts" in scoring.metrics and all(line == line.lower() for line in lines):
            yield f"{name}: has no capitals, so invented names cannot be found"
