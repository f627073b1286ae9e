import random

import pytest

from simp_core.languages.suggestions import Suggestion
from simp_core.model.judge import EditJudge, JudgeSettings
from simp_core.training.judge import Labelled, train_judge

SETTINGS = JudgeSettings(levels={})


def suggestion(rule, following="it"):
    return Suggestion(0, 1, "x", f"{rule} -> {rule}s", "replace", {"next": following}, {})


def labels(rule, right, count, following="it", good="helped"):
    generator = random.Random(f"{rule} {right}")
    verdicts = (good if generator.random() < right else "wrong" for _ in range(count))
    return [Labelled(suggestion(rule, following), verdict) for verdict in verdicts]


TRAINING = [
    *labels("safe", 0.99, 300),
    *labels("risky", 0.6, 300),
    *labels("idle", 0.99, 300, good="same"),
    *labels("safe", 0.1, 60, following="with"),
]


def test_it_learns_each_rules_record_and_the_contexts_in_which_it_fails(tmp_path):
    train_judge(TRAINING, [], SETTINGS).write(str(tmp_path / "judge.parquet"))
    judge = EditJudge.read(str(tmp_path / "judge.parquet")).judge
    safe, risky, new = (judge(suggestion(rule)).right for rule in ("safe", "risky", "new"))
    assert risky == pytest.approx(0.6, abs=0.08)
    assert risky < new < safe
    assert judge(suggestion("safe", "with")).right < 0.4
    assert judge(suggestion("idle")).easier < 0.1 < 0.9 < judge(suggestion("safe")).easier


def test_calibration_follows_the_unseen_documents():
    calibration = [*labels("safe", 0.85, 600), *labels("risky", 0.4, 600)]
    judge = train_judge(TRAINING, calibration, SETTINGS).judge
    assert judge(suggestion("safe")).right == pytest.approx(0.85, abs=0.04)
    assert judge(suggestion("risky")).right == pytest.approx(0.4, abs=0.05)
