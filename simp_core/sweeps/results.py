"""A sweep's results: one Parquet table, and for reading, tables and a plot of the chosen scores."""

import io
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from simp_core.errors import InputError
from simp_core.io import storage
from simp_core.io.pages import label
from simp_core.sweeps.cells import FORMAT_VERSION
from simp_core.sweeps.recipe import Sweep

TABLE, PLOT = "results.parquet", "plot.png"
Row = Mapping[str, Any]


class Panel(NamedTuple):
    """One score. The grid's last axis gives the `columns`, and the one before it the `lines`."""

    title: str
    columns: list[str]
    lines: dict[str, list[float]]
    places: dict[str, list[float]]
    """Each line's values of the score `against`, if there is one."""


def panels(sweep: Sweep, rows: Sequence[Row]) -> Iterator[Panel]:
    """`rows` are in the grid's order. Each value of the other axes gets a panel for each score."""
    *others, across = sweep.grid
    down = others.pop() if others else None
    for score in filter(None, [*sweep.scores, sweep.against]):
        if missing := next((row for row in rows if score not in row), None):
            known = ", ".join(key for key in missing if key not in sweep.grid)
            raise InputError(f"scores: there is no {score}; choose from {known}")
    for score in sweep.scores:
        for values, group in itertools.groupby(rows, key=lambda row: [str(row[axis]) for axis in others]):
            panel = Panel(", ".join([*values, label(score)]), [*map(str, sweep.grid[across])], {}, {})
            for row in group:
                line = f"{down} {row[down]}" if down else ""
                panel.lines.setdefault(line, []).append(row[score])
                if sweep.against:
                    panel.places.setdefault(line, []).append(row[sweep.against])
            yield panel


def write_results(sweep: Sweep, rows: Sequence[Row]) -> None:
    columns = {key: [row.get(key) for row in rows] for row in rows for key in row}
    for axis, values in sweep.grid.items():
        if any(isinstance(value, str) for value in values):
            columns[axis] = [*map(str, columns[axis])]
    table = pa.table(columns, metadata={"simp.sweep.format_version": str(FORMAT_VERSION)})
    storage.write_table(storage.join(sweep.output, TABLE), table)
    storage.write_bytes(storage.join(sweep.output, PLOT), _plot(sweep, list(panels(sweep, rows))))


def _plot(sweep: Sweep, drawn: Sequence[Panel]) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    height, width = len(sweep.scores), len(drawn) // len(sweep.scores)
    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(4.5 * width, 3.4 * height), layout="constrained")
        for axes, panel in zip(figure.subplots(height, width, squeeze=False).flat, drawn, strict=True):
            for name, scores in panel.lines.items():
                places = panel.places.get(name, [])
                axes.plot(places or panel.columns, scores, marker="o", label=name)
                for column, *point in zip(panel.columns, places, scores, strict=False):
                    axes.annotate(column, (point[0], point[1]), xytext=(4, 4), textcoords="offset points")
            last = [*sweep.grid][-1]
            axes.set(title=panel.title, xlabel=f"{sweep.against}, by {last}" if sweep.against else last)
            axes.grid(alpha=0.3)
        if len(sweep.grid) > 1:
            figure.axes[0].legend(fontsize="small")
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png", dpi=110)
    return buffer.getvalue()
