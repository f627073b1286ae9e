"""Shows what each kind of night decodes, how long it takes, and the driver's memory, with the model `copy`.

Usage: nights.py FOLDER SENTENCES..., with a local or s3:// FOLDER. Needs Linux. A page has ten sentences, and
one sentence in a thousand holds the term that the glossary gains.
"""

import sys
import time

import pyarrow as pa
from processes import watch

from simp_core.corpus.finished import FinishedRun
from simp_core.io import storage

PAGE = 10


def sentence(number: int) -> str:
    verb = "deferred" if number % 1000 == 0 else "postponed"
    return f"The committee reconvened in room {number} to consider the application, and {verb} its decision."


def export(path: str, sentences: int, *, edited: bool) -> None:
    pages = [" ".join(map(sentence, range(start, start + PAGE))) for start in range(0, sentences, PAGE)]
    if edited:
        pages[len(pages) // 2] = pages[len(pages) // 2].replace("committee", "board", 1)
    storage.write_table(path, pa.table({"id": range(len(pages)), "text": pages}))


def night(name: str, folder: str) -> None:
    corpus, output, glossary = (storage.join(folder, part) for part in ("in.parquet", "out", "glossary.csv"))
    command = [sys.executable, "-m", "simp_core", "simplify", corpus, output, "--model", "copy", "--json"]
    started = time.monotonic()
    peaks = watch([*command, "--id-column", "id", "--glossary", glossary])
    seconds = time.monotonic() - started
    decoded = FinishedRun(output).counts.decoded
    print(f"  {name}: decoded {decoded:,}, {seconds:.0f} s; {peaks}", flush=True)


def main(root: str, *sizes: str) -> None:
    for sentences in map(int, sizes):
        print(f"{sentences:,} sentences", flush=True)
        folder = storage.join(root, str(sentences))
        corpus, glossary = storage.join(folder, "in.parquet"), storage.join(folder, "glossary.csv")
        export(corpus, sentences, edited=False)
        storage.write_bytes(glossary, b"hard,simple\nremit,pay\n")
        night("first night", folder)
        night("nothing changed", folder)
        export(corpus, sentences, edited=True)
        night("one sentence changed", folder)
        storage.write_bytes(glossary, b"hard,simple\nremit,pay\ndeferred,delayed\n")
        night("a new glossary row", folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
