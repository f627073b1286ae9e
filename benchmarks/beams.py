"""Joins SARI, cost and verdicts for each cell of jobs/recipes/en/judged-beams.yaml, and prints them as CSV.

Usage: beams.py SARI_SWEEP PROSE_SWEEP VERDICTS. The first two are output folders of that sweep. The last is
what `simp ratings score --json` printed for the outputs of the second.
"""

import csv
import json
import sys
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from simp_core.sweeps.results import TABLE


def cells_of(sweep: str) -> dict[str, dict[str, Any]]:
    rows = pq.read_table(Path(sweep, TABLE)).to_pylist()
    return {f"level={row['level']},beam={row['beam']}": row for row in rows}


def main(sari_sweep: str, prose_sweep: str, verdicts: str) -> None:
    judged, prose = json.loads(Path(verdicts).read_text("utf-8"))["systems"], cells_of(prose_sweep)
    rows = []
    for name, cell in cells_of(sari_sweep).items():
        [shares] = [own for system, own in judged.items() if f"{name}/" in system]
        figures = {key: cell[key] for key in ("sari", "sari_low", "sari_high")}
        for key in ("errors", "helped"):
            low, high = shares["intervals"][key]
            figures |= {key: shares[key], f"{key}_low": low, f"{key}_high": high}
        figures["sentences_per_second"] = prose[name]["sentences_per_second"]
        rounded = {key: round(value, 1) for key, value in figures.items()}
        rows.append({"level": cell["level"], "beam": cell["beam"], **rounded})
    writer = csv.DictWriter(sys.stdout, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
