"""`simp prepare`, `simp rules mine` and `simp train`."""

from dataclasses import asdict
from typing import Annotated, Any

from cyclopts import Parameter, validators

from simp_core.cli.console import (
    Address,
    Files,
    Json,
    Workers,
    note,
    progress,
    refuse_overwriting,
    show,
)
from simp_core.errors import InputError


def prepare(
    *inputs: str,
    output: str,
    source: str | None = None,
    references: Files | None = None,
    held_out: Files | None = None,
    min_overlap: Annotated[float, Parameter(validator=validators.Number(gte=0, lte=1))] = 0.4,
    as_json: Json = False,
) -> None:
    """Clean pairs of sentences for training.

    Args:
        inputs: TSV files (source, tab, target), or Parquet with the columns source and target.
        output: The Parquet file to write.
        source: A file of sentences, one a line.
        references: Files of their simpler forms, line by line.
        held_out: Files of test and tune sentences. Pairs that match or nearly match one are removed.
        min_overlap: The least share of a target's content words that must be in its source.
    """
    from simp_core import storage
    from simp_core.training.pairs import read_aligned_pairs, read_pairs, write_pairs
    from simp_core.training.prepare import prepare

    if bool(source) != bool(references) or not (inputs or source):
        raise InputError("give TSV or Parquet files, or both --source and --references")
    refuse_overwriting(output, [*inputs, source, *(references or []), *(held_out or [])])
    pairs = [pair for path in inputs for pair in read_pairs(path)]
    if source and references:
        pairs += read_aligned_pairs(source, references)
    prepared = prepare(
        pairs, [line for path in held_out or [] for line in storage.read_lines(path)], min_overlap
    )
    show(prepared.counts(), as_json)
    if not prepared.pairs:
        raise InputError(f"no pair is left, so {output} was not written")
    write_pairs(output, prepared.pairs)


def train(
    recipe: str, /, *overrides: str, workers: Workers = None, address: Address = None, as_json: Json = False
) -> None:
    """Train a model on Ray Train. The same command resumes it.

    Args:
        recipe: A YAML recipe.
        overrides: Changes to it, such as steps=200 or model.beam_size=4.
    """
    from simp_core.training.recipe import Recipe

    settings = Recipe.read(recipe, overrides)
    from simp_core.cluster.train import train

    with progress("steps") as update:

        def report(event: dict[str, Any]) -> None:
            update(event["step"], settings.steps)
            if "sari" in event:
                note(f"step {event['step']}: loss {event['loss']:.3f}, validation SARI {event['sari']:.2f}")

        trained = train(settings, workers, address, report)
    show(asdict(trained) if as_json else {"model": trained.model, "step": trained.step}, as_json)
