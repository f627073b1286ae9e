"""Times `simp simplify --model ja` on a Parquet corpus with five of T15's sentences in a row.

Usage: japanese_corpus.py FOLDER [FLAG...], after jobs/prepare_ja.py. The flags `--min-confidence 0` time the
free search.
"""

import sys
import time

import pyarrow as pa
from processes import watch

from simp_core.io import storage

SENTENCES, IN_A_ROW = 40_000, 5


def main(folder: str, *flags: str) -> None:
    sentences = storage.read_table("runs/ja-data/t15.parquet")["source"].to_pylist()[:SENTENCES]
    texts = ["".join(sentences[start : start + IN_A_ROW]) for start in range(0, len(sentences), IN_A_ROW)]
    corpus, output = storage.join(folder, "texts.parquet"), storage.join(folder, "simplified")
    storage.write_table(corpus, pa.table({"text": texts}))

    started = time.monotonic()
    peaks = watch([sys.executable, "-m", "simp_core", "simplify", corpus, output, "--model", "ja", *flags])
    seconds = time.monotonic() - started
    if storage.read_table(output)["text"].to_pylist() != texts:
        sys.exit("the output's rows are not those of the input")
    print(f"{seconds:.0f} seconds, {len(sentences) / seconds:.0f} sentences a second, {peaks}")


if __name__ == "__main__":
    main(*sys.argv[1:])
