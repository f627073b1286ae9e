"""Times `simp simplify` on 20,000 distinct sentences against the engine alone, which gets every eighth
and is counted once for each core.

Start-up is the time of a run over two sentences. Needs $SIMP_DATA.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import measure, simp

from simp_core.documents.sentences import count_sentences
from simp_core.io.storage import read_lines
from simp_core.languages.en.repair import undo_tokenisation

SENTENCES = 20_000
CORES = os.cpu_count() or 1


def job(sentences: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in.txt").write_text("\n".join(sentences), encoding="utf-8")
        started = time.perf_counter()
        paths = f"{folder}/in.txt", f"{folder}/out"
        subprocess.run([sys.executable, "-m", "simp_core", "simplify", *paths], check=True)
        return time.perf_counter() - started


def main(data: Path) -> None:
    lines = dict.fromkeys(map(undo_tokenisation, read_lines(str(data / "wikipedia/train.src.gz"))[:40_000]))
    sentences = [line for line in lines if count_sentences(line) == 1][:SENTENCES]
    alone = measure(simp, sentences[::8])
    start_up, whole = job(sentences[:2]), job(sentences)
    engine, rate = CORES * len(alone.outputs) / alone.seconds, len(sentences) / (whole - start_up)
    print(f"{len(sentences)} sentences in {whole:.0f} seconds, {start_up:.0f} of them start-up")
    print(f"{rate:.1f} a second, {rate / engine:.0%} of the engine's {engine:.1f}")


if __name__ == "__main__":
    main(Path(os.environ["SIMP_DATA"]))
