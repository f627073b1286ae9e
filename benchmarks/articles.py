"""Simplifies the OneStopEnglish articles on two actors, checks the rows, and gives time and peak memory.

Usage: articles.py FOLDER [FLAG...], local or s3://, for input and output. Needs $SIMP_DATA and Linux.
"""

import os
import sys
import time
from pathlib import Path

import pyarrow as pa
from processes import watch

from simp_core.io import storage


def main(folder: str, *flags: str) -> None:
    paths = sorted(Path(os.environ["SIMP_DATA"]).glob("onestopenglish/articles/*.txt"))
    table = pa.table(
        {"name": [path.stem for path in paths], "text": [path.read_bytes().decode() for path in paths]}
    )
    corpus, output = storage.join(folder, "articles.parquet"), storage.join(folder, "simplified")
    storage.write_table(corpus, table)

    started = time.monotonic()
    peaks = watch([sys.executable, "-m", "simp_core", "simplify", corpus, output, "--workers", "2", *flags])
    if not storage.read_table(output).select(table.column_names).equals(table):
        sys.exit("the output's rows are not those of the input")
    print(f"{len(table)} rows in order, {(time.monotonic() - started) / 60:.1f} minutes, {peaks}")


if __name__ == "__main__":
    main(*sys.argv[1:])
