"""`simp ratings export` and `simp ratings score`."""

import json
from typing import Any

from simp_core.cli.console import Count, Files, Json, name_files, show, show_table
from simp_core.errors import InputError


def export(
    sheet: str,
    /,
    *,
    source: str,
    output: Files,
    key: str,
    sentences: Count = 100,
    seed: int = 0,
    verdicts: bool = False,
) -> None:
    """Write a blind, shuffled sheet on which people or models rate outputs.

    Args:
        sheet: The .xlsx or .csv file to write. Give each rater a copy.
        source: The original sentences, one a line.
        output: One file of outputs for each system.
        key: The file to write that names each item's system. Keep it from the raters.
        sentences: How many sentences to draw.
        seed: Decides the draw and the order.
        verdicts: Ask for one verdict (wrong, broken, helped or same), not grammar and meaning from 1 to 4.
    """
    from simp_core.evaluation.ratings import export_sheet
    from simp_core.evaluation.testset import TestSet
    from simp_core.io import storage

    if storage.real(sheet) == storage.real(key):
        raise InputError(f"{sheet}: is both the sheet and the key; give each a name of its own")
    for path in (sheet, key):
        if storage.is_file(path):
            raise InputError(f"{path}: exists already, and ratings could be lost; choose another name")
    test_set = TestSet.read(source, [source])
    outputs = {name: test_set.read_output(path) for name, path in name_files(output).items()}
    items = export_sheet(sheet, key, test_set.sources, outputs, sentences, seed, by_verdict=verdicts)
    show({"items": items, "sheet": sheet, "key": key}, as_json=False)


def score(*sheets: str, key: str, as_json: Json = False) -> None:
    """Score filled sheets: the shares of errors and helped, or the mean, mode and median of ratings.

    Args:
        sheets: One filled sheet for each rater.
        key: The key that `simp ratings export` wrote.
    """
    from simp_core.evaluation.ratings import score_sheets

    if not sheets:
        raise InputError("give at least one filled sheet")
    figures = score_sheets(key, list(name_files(sheets).values()))
    if as_json:
        print(json.dumps(figures))
        return
    if not isinstance(figures["agreement"], dict):
        _show_verdicts(figures)
        return

    def cell(value: float | None) -> str:
        return "-" if value is None else f"{value:.2f}".removesuffix(".00")

    for criterion, agreement in figures["agreement"].items():
        rows = [[name, *map(cell, system[criterion].values())] for name, system in figures["systems"].items()]
        show_table([criterion, "ratings", "mean", "mode", "median"], rows)
        print(f"agreement: alpha {cell(agreement['alpha'])}, exact {cell(agreement['exact'])}%\n")


def _show_verdicts(figures: dict[str, Any]) -> None:
    shares = ("errors", "wrong", "helped")
    rows = []
    for name, system in figures["systems"].items():
        cells = ["{:.1f} ({:.1f} to {:.1f})".format(system[key], *system["intervals"][key]) for key in shares]
        rows.append([name, str(system["sentences"]), f"{system['changed']:.1f}", *cells])
    show_table(["per cent", "sentences", "changed", *shares], rows)
    if figures["agreement"] is not None:
        print(f"agreement: exact {figures['agreement']:.1f}%")
