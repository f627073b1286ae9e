"""`simp sweep`."""

from simp_core.cli.console import Address, Gpus, Json, Workers, progress, show, show_table


def sweep(
    recipe: str,
    /,
    *overrides: str,
    workers: Workers = None,
    gpus: Gpus = None,
    address: Address = None,
    as_json: Json = False,
) -> None:
    """Train and score a grid of models or settings on Ray. The same command resumes it.

    Args:
        recipe: A YAML recipe with a grid.
        overrides: Changes to it, such as grid.size=[2000,4000].
    """
    from simp_core.io import storage
    from simp_core.sweeps.recipe import Sweep

    settings = Sweep.read(recipe, overrides)
    from simp_core.cluster.sweep import sweep
    from simp_core.sweeps.results import PLOT, TABLE, panels

    with progress("tasks") as update:
        rows = sweep(settings, workers, address, update, gpus)
    files = {"table": storage.join(settings.output, TABLE), "plot": storage.join(settings.output, PLOT)}
    if not as_json:
        for panel in panels(settings, rows):
            lines = [[name, *(f"{score:.2f}" for score in scores)] for name, scores in panel.lines.items()]
            show_table([panel.title, *panel.columns], lines)
            print()
    show({"cells": rows, **files} if as_json else files, as_json)
