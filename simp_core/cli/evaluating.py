"""`simp evaluate`."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Self, get_args

from cyclopts import Parameter

from simp_core.cli.console import (
    Files,
    Json,
    name_files,
    note,
    refuse_overwriting,
    show_table,
)
from simp_core.errors import InputError
from simp_core.options import LanguageCode, Metric, Options, SariVariant

if TYPE_CHECKING:
    from simp_core.evaluation.compare import Comparison
    from simp_core.evaluation.testset import TestSet
    from simp_core.rules.table import RuleTable


class _Shared(Options):
    """The options that all the models of a comparison share."""

    model: Annotated[str, Parameter(parse=False)] = "en"

    def _check_endpoint(self) -> Self:  # type: ignore[override]
        """Leaves this check to each model's own options."""
        return self


_SharedFlags = Annotated[_Shared, Parameter(name="*", negative_bool="no-")]


def evaluate(
    *,
    source: str,
    references: Files,
    output: Files | None = None,
    model: Annotated[list[str] | None, Parameter(json_list=False)] = None,
    options: _SharedFlags | None = None,
    sari: SariVariant = "corpus",
    language: LanguageCode | None = None,
    metrics: Annotated[list[Metric] | None, Parameter(consume_multiple=True)] = None,
    meaning: bool = False,
    report: str | None = None,
    as_json: Json = False,
) -> None:
    """Score and compare systems: files of outputs, models, or both.

    Args:
        source: The original sentences, one a line.
        references: Files that each hold one reference for every source.
        output: One file of outputs for each system.
        model: en, ja, copy, a model folder, or a model of the endpoint. Repeat it to compare several.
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

    shared = options or _Shared()
    rules, vocabulary = shared.rules, shared.vocabulary
    # Beside --output alone, these two only choose what is scored.
    only_scores = not options or (output and options.model_fields_set <= {"rules", "vocabulary"})
    models = _models(model or ([] if only_scores else ["en"]), shared)
    if not output and not models:
        raise InputError("give --output files, or --model")
    lists = [rules, vocabulary, shared.glossary, shared.keep, shared.approved, shared.prompt]
    refuse_overwriting(report, [source, *references, *(output or []), *lists])
    test_set = TestSet.read(source, references, language)
    outputs = {name: test_set.read_output(path) for name, path in name_files(output or []).items()}
    if taken := [name for name in map(_name, models) if name in outputs]:
        raise InputError(f"'{taken[0]}' names both a --model and an --output file; rename the file")
    words, table = None, read_rules(rules) if rules else None
    if vocabulary == "core":
        from simp_core.loading import read_vocabulary

        words = read_vocabulary(vocabulary, models[0].model if models else test_set.language.code)
    elif vocabulary:
        words = Vocabulary.read(vocabulary)
    entailment = EntailmentModel() if meaning and test_set.language.has_entailment_model else None
    if meaning and not entailment:
        raise InputError("--meaning judges English only")
    if models:
        made, own_rules = _run(models, test_set)
        outputs = made | outputs
        table = own_rules if table is None else table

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


def _models(names: Sequence[str], shared: Options) -> list[Options]:
    """Gives each model's options. Of several, those that simp does not find itself are the endpoint's."""
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"--model {twice[0]}: is given twice")
    served = names
    if shared.endpoint and len(names) > 1:
        served = [name for name in names if not _is_local(name)]
        if not served:
            raise InputError("--endpoint needs a --model that is neither bundled nor a model folder")
    models = []
    for name in names:
        values = shared.model_dump() | {"model": name}
        if name not in served:
            values |= {"endpoint": None, "prompt": None}
        models.append(Options.parse(values, f"--model {name}"))
    return models


def _name(options: Options) -> str:
    return f"simp {options.model}"


def _is_local(name: str) -> bool:
    """A folder with a mistake in it is still local, so that the mistake is reported."""
    from simp_core.io import storage
    from simp_core.model.folder import DESCRIPTION

    return name in ("copy", *get_args(LanguageCode)) or storage.is_file(storage.join(name, DESCRIPTION))


def _run(models: Sequence[Options], test_set: "TestSet") -> tuple[dict[str, list[str]], "RuleTable | None"]:
    """Gives each model's outputs, and the rules of the first model that has any."""
    from simp_core.loading import Loaded, check_language
    from simp_core.pipeline.texts import Layout
    from simp_core.simplifier import Simplifier

    for options in models:
        check_language(options, test_set.language, test_set.path)
    outputs, rules = {}, None
    for options in models:
        loaded = Loaded.read(options)
        results = Simplifier(loaded.rewriter(), Layout.of(options)).simplify(test_set.sources)
        outputs[_name(options)] = [result.text or "" for result in results]
        rules = loaded.system.rules if rules is None else rules
    return outputs, rules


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
