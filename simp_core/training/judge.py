"""Fits an edit judge to labelled edits, and calibrates it on edits from documents that it has not seen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from simp_core.languages.suggestions import Suggestion
from simp_core.model.judge import EditJudge, JudgeSettings, features

# The variance of the prior on a weight, by the first word of its feature.
_VARIANCES = {"rule": 0.6, "hard": 0.3, "simple": 0.2, "pair": 0.15}
_SHARED_VARIANCE = 0.06
_FREE_VARIANCE = 4.0
_SMALLEST_WEIGHT = 0.015


class Labelled(NamedTuple):
    """`verdict` is "wrong", "broken", "helped" or "same"."""

    suggestion: Suggestion
    verdict: str

    @property
    def is_right(self) -> bool:
        return self.verdict in ("helped", "same")


def train_judge(
    training: Sequence[Labelled], calibration: Sequence[Labelled], settings: JudgeSettings
) -> EditJudge:
    right = _fit(training, [label.is_right for label in training])
    right = _calibrate(right, calibration, [label.is_right for label in calibration])
    training, calibration = ([label for label in own if label.is_right] for own in (training, calibration))
    easier = _fit(training, [label.verdict == "helped" for label in training])
    easier = _calibrate(easier, calibration, [label.verdict == "helped" for label in calibration])
    weights = {name: (right.get(name, 0.0), easier.get(name, 0.0)) for name in sorted({*right, *easier})}
    return EditJudge(
        settings, {name: own for name, own in weights.items() if max(map(abs, own)) >= _SMALLEST_WEIGHT}
    )


def _fit(labels: Sequence[Labelled], targets: Sequence[bool]) -> dict[str, float]:
    rows = [features(label.suggestion) for label in labels]
    counts = Counter(name for row in rows for name in row)
    # A context that was seen once with a rule says nothing that the rule's own weight does not.
    rows = [
        {name: value for name, value in row.items() if counts[name] > name.startswith("pair ")}
        for row in rows
    ]
    names = sorted({name for row in rows for name in row})
    measures = {f"{own.kind} {name}" for own, _ in labels for name in own.measures}
    variances = [
        _FREE_VARIANCE
        if " " not in name or name in measures
        else _VARIANCES.get(name.split()[0], _SHARED_VARIANCE)
        for name in names
    ]
    return _regress(rows, targets, dict(zip(names, variances, strict=True)))


def _calibrate(
    weights: Mapping[str, float], labels: Sequence[Labelled], targets: Sequence[bool]
) -> dict[str, float]:
    """Platt scaling, with one slope and a shift for each kind of edit. Both are folded into the weights."""
    if not labels:
        return dict(weights)
    logits = [
        sum(weights.get(name, 0.0) * value for name, value in features(label.suggestion).items())
        for label in labels
    ]
    rows = [{"slope": logit, label.suggestion.kind: 1.0} for label, logit in zip(labels, logits, strict=True)]
    changes = _regress(rows, targets, {name: 1.0 for row in rows for name in row}, offsets=logits)
    slope = 1 + changes.pop("slope")
    return {name: slope * weights.get(name, 0.0) + changes.get(name, 0.0) for name in {*weights, *changes}}


def _regress(
    rows: Sequence[Mapping[str, float]],
    targets: Sequence[bool],
    variances: Mapping[str, float],
    offsets: Sequence[float] = (0.0,),
) -> dict[str, float]:
    """Fits a logistic regression with a normal prior on each weight. `offsets` add to its logits."""
    places = {name: place for place, name in enumerate(variances)}
    columns = torch.tensor([places[name] for row in rows for name in row])
    values = torch.tensor([value for row in rows for value in row.values()])
    starts = torch.tensor([0, *accumulate(map(len, rows[:-1]))])
    wanted, spreads = torch.tensor(targets, dtype=torch.float), torch.tensor(list(variances.values())).sqrt()
    standardised = torch.zeros(len(places), requires_grad=True)
    optimizer = torch.optim.LBFGS(
        [standardised], max_iter=150, history_size=12, line_search_fn="strong_wolfe"
    )

    def loss() -> Tensor:
        optimizer.zero_grad()
        table = (standardised * spreads)[:, None]
        logits = F.embedding_bag(columns, table, starts, mode="sum", per_sample_weights=values)[:, 0]
        misfit = F.binary_cross_entropy_with_logits(logits + torch.tensor(offsets), wanted, reduction="sum")
        total = misfit + standardised.square().sum() / 2
        torch.autograd.backward(total)
        return total

    optimizer.step(loss)
    return dict(zip(places, (standardised.detach() * spreads).tolist(), strict=True))
