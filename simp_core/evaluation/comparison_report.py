"""The HTML page of a comparison."""

from typing import NamedTuple

import numpy as np

from simp_core.evaluation.compare import Comparison
from simp_core.io.pages import MOST_CASES, Bar, Piece, pieces, write_page
from simp_core.metrics.facts import find_faults
from simp_core.rules.edits import find_edits
from simp_core.rules.matching import match_rules
from simp_core.rules.table import RuleTable

_PLOTTED = ("sari", "fkgl", "changes_facts", "entailed", "simplicity", "rule_f1", "copied", "split", "s_bleu")


class _Rewrite(NamedTuple):
    system: str
    sari: float
    faults: list[str]
    pieces: list[Piece]


def write_comparison(path: str, comparison: Comparison, rules: RuleTable | None) -> None:
    """Cases come worst first: by how many systems changed their facts, then by mean SARI."""
    test_set, systems = comparison.test_set, comparison.systems
    language = test_set.language
    saris = np.array([system.measures[0].score(system.measures[0].statistics)["sari"] for system in systems])
    faults = [
        [find_faults(source, system.outputs[index], language) for system in systems]
        for index, source in enumerate(test_set.sources)
    ]
    order = sorted(
        range(len(faults)), key=lambda index: (-sum(map(bool, faults[index])), saris[:, index].mean())
    )

    def rewrites(index: int) -> list[_Rewrite]:
        source = language.segment(test_set.sources[index])
        candidates = match_rules(rules, source) if rules else []
        edits = [
            find_edits(source, language.segment(system.outputs[index]), candidates) for system in systems
        ]
        return [
            _Rewrite(system.name, saris[place, index], faults[index][place], pieces(source, edits[place]))
            for place, system in enumerate(systems)
        ]

    plots = {
        key: [Bar(system.name, system.scores[key], system.intervals[key]) for system in systems]
        for key in _PLOTTED
        if key in comparison.signatures
    }
    cases = [(index, rewrites(index)) for index in order[:MOST_CASES]]
    write_page(
        path, "comparison.html", comparison=comparison, language=language.code, plots=plots, cases=cases
    )
