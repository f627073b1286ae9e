"""Checks that a rewrite keeps its source's numbers, names and negation."""

from collections.abc import Sequence
from decimal import Decimal

from simp_core.languages.base import Language
from simp_core.metrics.measure import Measure, percentages

FAULTS = ("invents_number", "loses_number", "invents_name", "changes_negation")


def new_numbers(before: str, after: str, language: Language) -> set[Decimal]:
    return language.numbers(after) - language.numbers(before, ambiguous=True)


def find_faults(source: str, output: str, language: Language) -> list[str]:
    """Those of FAULTS that the output has."""
    if source == output:
        return []
    found = (
        new_numbers(source, output, language),
        new_numbers(output, source, language),
        language.new_names(source, output),
        bool(language.negations(source)) != bool(language.negations(output)),
    )
    return [name for name, fault in zip(FAULTS, found, strict=True) if fault]


def facts(sources: Sequence[str], outputs: Sequence[str], language: Language) -> Measure:
    faults = [find_faults(source, output, language) for source, output in zip(sources, outputs, strict=True)]
    columns = {name: [name in found for found in faults] for name in FAULTS}
    return percentages(
        "facts|numbers:by-value", {"changes_facts": [bool(found) for found in faults], **columns}
    )
