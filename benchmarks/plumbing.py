"""Times the corpus job with a model that passes every sentence through, and gives each process's memory.

Usage: plumbing.py FOLDER ROWS..., with a local or s3:// FOLDER. Needs Linux. Each size is one Parquet file
of one row group, run twice: a first night, and a second with the rows shuffled and 1% of them changed.
"""

import sys
import time
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from processes import watch

from simp_core.cluster.simplify import RayScheduler
from simp_core.corpus.job import Job, Request
from simp_core.corpus.setup import Setup
from simp_core.io import storage
from simp_core.results import Result, Status


class PassThrough:
    def rewrite(self, sentences: Sequence[str]) -> list[Result]:
        return [Result(sentence, Status.UNCHANGED) for sentence in sentences]


def run(corpus: str, output: str) -> None:
    decoder = Setup({"model": "pass-through"}, {"model": "pass-through"}, lambda: PassThrough)
    with RayScheduler(workers=2) as scheduler:
        print(f"  decoded {Job(Request(corpus, output)).run(decoder, scheduler).counts.decoded:,}", end=", ")


def export(path: str, numbers: list[int]) -> None:
    texts = [
        f"The committee reconvened in room {number} to consider the application, and postponed its decision."
        for number in numbers
    ]
    buffer = pa.BufferOutputStream()
    pq.write_table(pa.table({"id": numbers, "text": texts}), buffer, row_group_size=len(numbers))
    storage.write_bytes(path, buffer.getvalue().to_pybytes())


def main(folder: str, *sizes: str) -> None:
    for rows in map(int, sizes):
        corpus, output = storage.join(folder, f"{rows}.parquet"), storage.join(folder, f"{rows}-simplified")
        shuffled = np.random.default_rng(0).permutation(rows) + rows // 100
        for night, numbers in enumerate([list(range(rows)), shuffled.tolist()], 1):
            export(corpus, numbers)
            print(f"{rows:,} rows, night {night}", flush=True)
            started = time.monotonic()
            peaks = watch([sys.executable, __file__, "--run", corpus, output])
            seconds = time.monotonic() - started
            print(f"{seconds:.0f} s, {rows / seconds:,.0f} sentences/s; {peaks}", flush=True)
            if storage.read_table(output)["id"].to_pylist() != numbers:
                sys.exit("the output's rows are not those of the input")


if __name__ == "__main__":
    if sys.argv[1] == "--run":
        run(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
