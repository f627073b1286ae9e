"""Rule use (Zhao et al. 2018): whether a system applies the rules that the references apply."""

import hashlib
from collections.abc import Sequence

import numpy as np

from simp_core.languages.tokens import tokens
from simp_core.metrics.measure import Floats, Measure, ratio
from simp_core.rules.matching import match_rules
from simp_core.rules.table import RuleTable

# A rule is frequent if at least this many training sources showed it.
_FREQUENT = 5
_BANDS = ("rule", "rare_rule", "frequent_rule")


def rule_use(
    sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]], rules: RuleTable
) -> Measure:
    """A text uses a rule if it has the simple side, and the source has only the hard side."""
    counts = np.zeros((len(sources), len(_BANDS), 3))
    for index, (source, output, targets) in enumerate(zip(sources, outputs, references, strict=True)):
        old, new, *wanted = map(_phrases, (source, output, *targets))
        for candidate in match_rules(rules, source):
            simple = _phrases(candidate.rule.simple)
            if simple not in old:
                applied, gold = simple in new, any(simple in reference for reference in wanted)
                counts[index, [0, 1 + (candidate.rule.support >= _FREQUENT)]] += (
                    applied and gold,
                    applied,
                    gold,
                )
    digest = hashlib.sha256(rules.hashes.tobytes() + rules.rows["support"].to_numpy().tobytes()).hexdigest()[
        :8
    ]
    signature = f"rule-use|rules:{len(rules)}|table:{digest}|frequent:{_FREQUENT}"
    return Measure(signature, counts.reshape(len(sources), -1), _scores)


def _phrases(text: str) -> str:
    return f" {' '.join(token.key for token in tokens(text))} "


def _scores(sums: Floats) -> dict[str, Floats]:
    scores = {}
    for index, band in enumerate(_BANDS):
        right, applied, gold = (sums[..., 3 * index + part] for part in range(3))
        scores[f"{band}_precision"] = 100 * ratio(right, applied)
        scores[f"{band}_recall"] = 100 * ratio(right, gold)
        scores[f"{band}_f1"] = 100 * ratio(2 * right, applied + gold)
    return scores
