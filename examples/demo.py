"""Simplifies a small Parquet corpus through Ray, and shows each text before and after."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def main() -> int:
    texts = Path(__file__).with_name("notices.txt").read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as folder:
        corpus, output = f"{folder}/notices.parquet", f"{folder}/simplified"
        pq.write_table(pa.table({"text": texts}), corpus)
        arguments = ["simplify", corpus, output, "--shard-rows", "5"]
        print("$ simp", *arguments, flush=True)
        if code := subprocess.call([sys.executable, "-m", "simp_core", *arguments]):
            return code
        for row in pq.read_table(output).to_pylist():
            print(f"\nbefore: {row['text']}\nafter:  {row['simplified']}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
