"""`simp prepare` and `simp train`."""

from dataclasses import asdict
from typing import Any

from simp_core.cli.console import (
    Address,
    Count,
    Files,
    Gpus,
    Json,
    Share,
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
    min_overlap: Share | None = None,
    s_bleu: tuple[float, float] | None = None,
    size: Count | None = None,
    as_json: Json = False,
) -> None:
    """Clean pairs of sentences for training.

    Args:
        inputs: TSV files (source, tab, target), SNOW workbooks, or Parquet or .xlsx with the columns
            source and target.
        output: The Parquet file to write.
        source: A file of sentences, one a line.
        references: Files of their simpler forms, line by line.
        held_out: Files of test and tune sentences. Pairs that match or nearly match one are removed.
        min_overlap: The least share of a target's content words that must be in its source. The
            default is 0.4 in English and 0 in Japanese.
        s_bleu: Keep only the pairs whose S-BLEU is in this band, such as 0.4 0.6.
        size: Keep only this many pairs, drawn at random.
    """
    from simp_core.io import storage
    from simp_core.pairs.files import read_aligned_pairs, read_pairs, write_pairs
    from simp_core.pairs.prepare import prepare
    from simp_core.pairs.selection import draw, in_band, likeness

    if bool(source) != bool(references) or not (inputs or source):
        raise InputError("give files of pairs, or both --source and --references")
    refuse_overwriting(output, [*inputs, source, *(references or []), *(held_out or [])])
    pairs = [pair for path in inputs for pair in read_pairs(path)]
    if source and references:
        pairs += read_aligned_pairs(source, references)
    prepared = prepare(
        pairs, [line for path in held_out or [] for line in storage.read_lines(path)], min_overlap
    )
    if s_bleu:
        prepared.narrow("outside_band", in_band(prepared.pairs, likeness(prepared.pairs), *s_bleu))
    if size:
        prepared.narrow("over_size", draw(prepared.pairs, size))
    show(prepared.counts(), as_json)
    if not prepared.pairs:
        raise InputError(f"no pair is left, so {output} was not written")
    write_pairs(output, prepared.pairs)


def train(
    recipe: str,
    /,
    *overrides: str,
    workers: Workers = None,
    gpus: Gpus = None,
    address: Address = None,
    as_json: Json = False,
) -> None:
    """Train a model on Ray Train. The same command resumes it.

    Args:
        recipe: A YAML recipe.
        overrides: Changes to it, such as steps=200 or model.beam_size=4.
    """
    from simp_core.training.baselines import BaselineRecipe, parse_recipe, train_baseline
    from simp_core.training.recipe_files import read_values

    settings = parse_recipe(read_values(recipe, overrides), recipe)
    if isinstance(settings, BaselineRecipe):
        show({"model": train_baseline(settings)}, as_json)
        return
    from simp_core.cluster.train import train

    with progress("steps") as update:

        def report(event: dict[str, Any]) -> None:
            update(event["step"], settings.steps)
            if "sari" in event:
                losses = f"loss {event['loss']:.3f}, validation loss {event['validation_loss']:.3f}"
                note(f"step {event['step']}: {losses}, validation SARI {event['sari']:.2f}")

        trained = train(settings, workers, address, report, gpus)
    show(asdict(trained) if as_json else {"model": trained.model, "step": trained.step}, as_json)
