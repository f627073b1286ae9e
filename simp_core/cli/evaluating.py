"""`simp evaluate`."""

import json
from typing import TYPE_CHECKING, Annotated, get_args

from cyclopts import Parameter

from simp_core.cli.console import (
    Files,
    Json,
    OptionFlags,
    name_files,
    note,
    refuse_overwriting,
    show_table,
)
from simp_core.errors import InputError
from simp_core.options import LanguageCode, Metric, SariVariant

if TYPE_CHECKING:
    from simp_core.evaluation.compare import Comparison


def evaluate(
    *,
    source: str,
    references: Files,
    output: Files | None = None,
    options: OptionFlags | None = None,
    sari: SariVariant = "corpus",
    language: LanguageCode | None = None,
    metrics: Annotated[list[Metric] | None, Parameter(consume_multiple=True)] = None,
    meaning: bool = False,
    report: str | None = None,
    as_json: Json = False,
) -> None:
    """Score and compare systems: files of outputs, a model, or both.

    Args:
        source: The original sentences, one a line.
        references: Files that each hold one reference for every source.
        output: One file of outputs for each system.
        sari: The variant of SARI.
        language: The default is that of the source.
        metrics: The measures to take besides SARI. The default is all of these.
        meaning: Add the share of outputs that an NLI model finds entailed by their source.
        report: Write an HTML page here.
    """
    from simp_core.evaluation.compare import Scoring, compare
    from simp_core.evaluation.comparison_report import write_comparison
    from simp_core.evaluation.testset import TestSet
    from simp_core.lexicon.vocabulary import Vocabulary
    from simp_core.metrics.meaning import EntailmentModel
    from simp_core.rules.importing import read_rules

    rules, vocabulary = (options.rules, options.vocabulary) if options else (None, None)
    # Beside --output alone, these two only choose what is scored.
    if output and options and options.model_fields_set <= {"rules", "vocabulary"}:
        options = None
    if not output and not options:
        raise InputError("give --output files, or --model")
    refuse_overwriting(report, [source, *references, *(output or []), vocabulary, rules])
    test_set = TestSet.read(source, references, language)
    outputs = {name: test_set.read_output(path) for name, path in name_files(output or []).items()}
    words, table = None, read_rules(rules) if rules else None
    if vocabulary == "core":
        from simp_core.loading import read_vocabulary

        words = read_vocabulary(vocabulary, options.model if options else test_set.language.code)
    elif vocabulary:
        words = Vocabulary.read(vocabulary)
    entailment = EntailmentModel() if meaning and test_set.language.has_entailment_model else None
    if meaning and not entailment:
        raise InputError("--meaning judges English only")
    if options:
        from simp_core.loading import Loaded, check_language
        from simp_core.simplifier import Simplifier

        check_language(options, test_set.language, source)
        loaded = Loaded.read(options)
        results = Simplifier(loaded.rewriter()).simplify(test_set.sources)
        outputs = {f"simp {options.model}": [result.text or "" for result in results], **outputs}
        table = loaded.system.rules if table is None else table

    comparison = compare(
        test_set, outputs, Scoring(sari, metrics or get_args(Metric), words, table, entailment)
    )
    for warning in comparison.warnings:
        note(f"warning: {warning}")
    if report:
        write_comparison(report, comparison, table)
    if as_json:
        print(json.dumps(comparison.as_json()))
    else:
        _show(comparison)


def _show(comparison: "Comparison") -> None:
    def cell(value: float, interval: tuple[float, float], sign: str = "") -> str:
        return f"{value:{sign}.2f} ±{(interval[1] - interval[0]) / 2:.2f}"

    systems = comparison.systems
    groups: dict[str, list[str]] = {}
    for key, signature in comparison.signatures.items():
        groups.setdefault(signature, []).append(key)
    for signature, keys in groups.items():
        for part in (keys[start : start + 5] for start in range(0, len(keys), 5)):
            show_table(
                ["", *part], [[s.name, *(cell(s.scores[k], s.intervals[k]) for k in part)] for s in systems]
            )
        print(signature, end="\n\n")
    against_first = [
        d for d in comparison.differences if d.metric == "sari" and d.baseline == systems[0].name
    ]
    if against_first:
        rows = [[d.system, cell(d.difference, d.interval, "+"), f"{d.p_value:.3f}"] for d in against_first]
        show_table([f"against {systems[0].name}", "sari", "p"], rows)
