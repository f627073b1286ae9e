"""Simplifies the OneStopEnglish articles on two actors, checks the rows, and gives time and peak memory.

Usage: articles.py FOLDER, a local or s3:// folder for input and output. Needs $SIMP_DATA, and Linux.
The memory is that of every process in this terminal session.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from simp_core import storage


def memory_bytes(session: int) -> int:
    """The proportional set size of a session's processes, in which shared pages count once."""
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if os.getsid(int(process.name)) == session:
                total += 1024 * int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total


def main(folder: str) -> None:
    paths = sorted(Path(os.environ["SIMP_DATA"]).glob("onestopenglish/articles/*.txt"))
    table = pa.table(
        {"name": [path.stem for path in paths], "text": [path.read_bytes().decode() for path in paths]}
    )
    corpus, output = storage.join(folder, "articles.parquet"), storage.join(folder, "simplified")
    storage.write_table(corpus, table)

    started, peak = time.monotonic(), 0
    run = subprocess.Popen([sys.executable, "-m", "simp_core", "simplify", corpus, output, "--workers", "2"])
    while run.poll() is None:
        peak = max(peak, memory_bytes(os.getsid(0)))
        time.sleep(3)
    if run.returncode or not storage.read_table(output).select(table.column_names).equals(table):
        sys.exit("the run failed, or its rows are not those of the input")
    print(f"{len(table)} rows in order, {(time.monotonic() - started) / 60:.1f} minutes, {peak / 1e9:.1f} GB")


if __name__ == "__main__":
    main(sys.argv[1])
