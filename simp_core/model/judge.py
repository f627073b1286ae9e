"""The edit judge: the probability that an edit is right, and that it then makes the sentence easier.

Both are logistic regressions over the same features. Because each rule has a weight of its own, which
training pulls towards zero, a rule starts with the record of its class and moves towards its own as
labels gather.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import pyarrow as pa
from pydantic import Field

from simp_core.io import storage
from simp_core.languages.suggestions import Suggestion
from simp_core.options import Level, Settings

FORMAT_VERSION = 1
_SETTINGS_KEY = b"simp.judge"
# These are too many to tell anything in general, but tell much about one rule.
_WORDS = ("previous", "next", "argument", "predicate", "modifier")
_BY_RULE = (*_WORDS, "tag", "role", "previous_tag", "next_tag", "particle", "auxiliary", "attachment")


class Caution(Settings):
    """What a level asks of an edit."""

    min_confidence: float = Field(gt=0, le=1)
    min_easier: float = Field(ge=0, le=1)
    last_resort: float | None = Field(default=None, gt=0, le=1)
    """A lower confidence, which is enough for one edit in a sentence that no surer edit makes easier."""
    rewording: bool = False
    """Whether the model's free rewrites are offered to the judge too."""


class JudgeSettings(Settings):
    levels: dict[Level, Caution]
    margins: bool = True
    """Whether the judge was trained with the model's margins, which must then be measured for it."""


class Verdict(NamedTuple):
    right: float
    easier: float


def features(suggestion: Suggestion) -> dict[str, float]:
    kind, source = suggestion.kind, suggestion.source
    group = suggestion.context.get("class", kind)
    rule = (
        f"{source.hard}|{source.kind}|{'()' if source.explains else source.simple}"
        if source
        else suggestion.rule
    )
    hard, _, simple = suggestion.rule.partition(" -> ")
    names = [kind, f"rule {rule}", f"hard {kind} {hard}"]
    if kind != "explain":
        names.append(f"simple {simple}")
    for key, value in suggestion.context.items():
        names.append(f"{kind} {key}={value}")
        if key != "class":
            names.append(f"{kind} {group} {key}={value}")
        if key in _BY_RULE:
            names.append(f"pair {rule} {key}={value}")
            if kind != "explain":
                names.append(f"pair {simple} {key}={value}")
    measures = {f"{kind} {name}": value for name, value in suggestion.measures.items()}
    return dict.fromkeys(names, 1.0) | measures


@dataclass(frozen=True)
class EditJudge:
    """`weights` has each feature's weight for `right` and for `easier`, with the calibration folded in."""

    settings: JudgeSettings
    weights: Mapping[str, tuple[float, float]]

    def judge(self, suggestion: Suggestion) -> Verdict:
        right = easier = 0.0
        for name, value in features(suggestion).items():
            if weights := self.weights.get(name):
                right += value * weights[0]
                easier += value * weights[1]
        return Verdict(round(_sigmoid(right), 3), _sigmoid(easier))

    @classmethod
    def read(cls, path: str) -> Self:
        table = storage.read_table(path)
        values = json.loads((table.schema.metadata or {}).get(_SETTINGS_KEY, "{}"))
        storage.check_version(path, values.pop("format_version", None), FORMAT_VERSION)
        names, right, easier = table.to_pydict().values()
        return cls(
            JudgeSettings.parse(values, path), dict(zip(names, zip(right, easier, strict=True), strict=True))
        )

    def write(self, path: str) -> None:
        names = sorted(self.weights)
        right, easier = (
            pa.array([round(self.weights[name][part], 2) for name in names], pa.float32()) for part in (0, 1)
        )
        metadata = {
            _SETTINGS_KEY: json.dumps({"format_version": FORMAT_VERSION, **self.settings.model_dump()})
        }
        storage.write_table(
            path,
            pa.table({"feature": names, "right": right, "easier": easier}, metadata=metadata),
            compression_level=19,
            use_dictionary=["right", "easier"],
            column_encoding={"feature": "DELTA_BYTE_ARRAY"},  # Sorted names share long prefixes.
        )


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(-30.0, logit)))
