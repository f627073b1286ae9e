"""Trains a bundled model's edit judge on `labels/`, and describes it on the tune part. Give en or ja."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml
from labels import labelled

from simp_core.io import storage
from simp_core.model.folder import JUDGE, find_model, read_model, write_checksums
from simp_core.model.judge import EditJudge, JudgeSettings
from simp_core.search.engines import fastest
from simp_core.systems.judged.weighing import with_margins
from simp_core.training.judge import Labelled, train_judge

BANDS = (0.99, 0.97, 0.95, 0.9, 0.8, 0.7, 0.0)

BySentence = Mapping[str, Sequence[Labelled]]


def weighed(language: str, labels: BySentence) -> dict[str, list[Labelled]]:
    """Adds the model's margins to the labelled edits."""
    engine = fastest(read_model(language))
    found = with_margins(
        engine, list(labels), [[label.suggestion for label in own] for own in labels.values()]
    )
    result = {}
    for (sentence, own), suggestions in zip(labels.items(), found, strict=True):
        verdicts = {label.suggestion[:3]: label.verdict for label in own}
        result[sentence] = [Labelled(suggestion, verdicts[suggestion[:3]]) for suggestion in suggestions]
    return result


def flat(labels: BySentence) -> list[Labelled]:
    return [label for own in labels.values() for label in own]


def area_under_curve(judge: EditJudge, labels: Sequence[Labelled]) -> float:
    """Gives the probability that a right edit gets a higher confidence than a faulty one."""
    ranked = sorted(labels, key=lambda label: judge.judge(label.suggestion).right)
    ranks = [rank for rank, label in enumerate(ranked) if label.is_right]
    right, faulty = len(ranks), len(labels) - len(ranks)
    return (sum(ranks) - right * (right - 1) / 2) / (right * faulty)


def describe(judge: EditJudge, labels: Sequence[Labelled]) -> None:
    for kind in sorted({label.suggestion.kind for label in labels}):
        own = [label for label in labels if label.suggestion.kind == kind]
        right = sum(label.is_right for label in own) / len(own)
        print(f"{kind}: {len(own)} edits, {right:.1%} right, AUC {area_under_curve(judge, own):.3f}")
    confidences = [judge.judge(label.suggestion).right for label in labels]
    for high, low in zip((1.01, *BANDS), BANDS, strict=False):
        band = [label.is_right for label, own in zip(labels, confidences, strict=True) if low <= own < high]
        print(f"from {low}: {len(band)} edits, {sum(band) / max(len(band), 1):.1%} right")


def read_settings(language: str) -> JudgeSettings:
    path = Path(__file__).parent / "recipes" / language / "judge.yaml"
    return JudgeSettings.parse(yaml.safe_load(path.read_text()), str(path))


def main(language: str) -> None:
    settings = read_settings(language)
    parts = [labelled(language, language, part) for part in ("train", "tune")]
    training, tuning = (flat(weighed(language, part) if settings.margins else part) for part in parts)
    judge = train_judge(training, tuning, settings)
    folder = find_model(language)
    judge.write(storage.join(folder, JUDGE))
    write_checksums(folder)
    describe(judge, tuning)


if __name__ == "__main__":
    main(*sys.argv[1:])
