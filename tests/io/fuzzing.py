"""Feeds damaged files to the readers, under a cap on memory and on the time of each file.

    python tests/io/fuzzing.py FOLDER CASES SECONDS READER...

Each reader stops at whichever of CASES and SECONDS of CPU time comes first. Case N is always the same file,
and the one that failed stays in FOLDER.
"""

import gzip
import io
import logging
import random
import resource
import shutil
import signal
import sys
import time
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from simp_core import SimpError
from simp_core.corpus.cursor import Cursor
from simp_core.corpus.inputs import open_corpus
from simp_core.corpus.listing import select
from simp_core.corpus.plan import plan_shards
from simp_core.corpus.tasks import in_turn
from simp_core.io.tables import read_columns
from simp_core.lexicon.glossary import Glossary
from simp_core.lexicon.terms import Terms
from simp_core.lexicon.vocabulary import Vocabulary
from simp_core.pairs.files import read_pairs
from simp_core.rules.edits import apply_edits, find_edits
from simp_core.rules.importing import read_rules

FILES = Path(__file__).parents[1] / "inputs"
MOST_BYTES = 4 << 30
MOST_SECONDS_A_CASE = 30
PIECES = [
    *(bytes([byte]) for byte in b"\"\\,;\t|\n\r\0[]{}:' -(/*.\x81\xff"),
    *(
        text.encode()
        for text in ["\ufeff", "é", "\u0301", "İ", "\u00a0", "本", "～", "😀", "text", "|---|\n"]
    ),
    *(
        b'\\"',
        b"\\ud83d",
        b"null",
        b"1e999",
        b"9" * 20,
        b"```\n",
        b"(omit)",
        b"sep=;\n",
        b"\xff\xfe",
        b"word,",
    ),
]


def damaged(content, generator):
    if content.startswith(b"PK") and generator.random() < 0.8:
        return damaged_inside(content, generator)
    data = bytearray(content)
    in_place = content.startswith((b"PAR1", b"PK")) and generator.random() < 0.9
    for _ in range(generator.choice([1, 1, 2, 4, 12])):
        place, length = generator.randrange(len(data) + 1), generator.choice([0, 1, 1, 8, 200])
        if in_place:
            data[place : place + 1] = generator.randbytes(1)
        elif generator.random() < 0.7:
            data[place : place + length // 8] = generator.choice(PIECES) * generator.choice([1, 1, 1, 2, 300])
        else:
            data[place : place + length] = data[place : place + length] * generator.choice([0, 2, 20])
    return bytes(data)


def damaged_inside(content, generator):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        chosen = generator.choice([name for name in old.namelist() if name.startswith("xl/")])
        for name in old.namelist():
            part = damaged(old.read(name), generator) if name == chosen else old.read(name)
            new.writestr(zipfile.ZipInfo(name), part)
    return buffer.getvalue()


def read_corpus(path, markup=None):
    """What the survey counted must be what is read, and what is read must come back from Parquet."""
    corpus = open_corpus(select(path).files(), "text", None, in_turn, markup=markup)
    cursor = Cursor(corpus.schema, corpus.columns)
    for shard in plan_shards(corpus, 1000, "")[:5] if corpus.rows < 1_000_000 else []:
        rows = cursor.rows(shard)
        assert rows.unreadable or len(rows.table) + len(rows.bad_rows) == shard.rows
        assert not rows.unreadable or path.endswith(("parquet", "delta"))
        buffer = io.BytesIO()
        pq.write_table(rows.table, buffer)
        assert len(pq.ParquetFile(buffer).read()) == len(rows.markups)


def read_delta(path):
    table = Path(path).with_name("delta")
    shutil.copytree(FILES / "delta", table, dirs_exist_ok=True)
    shutil.copy(path, table / "_delta_log/00000000000000000001.json")
    read_corpus(str(table))


def text_of(path):
    return Path(path).read_bytes().decode(errors="replace")


def apply_glossary(path):
    text = text_of(path)
    rewritten = Glossary.read(path).apply(text)[0]
    assert apply_edits(text, find_edits(text, rewritten)) == rewritten


def find_terms(path):
    text = text_of(path)
    assert all(0 <= start < end <= len(text) for start, end in Terms.read(path).spans(text))


def read_sheet(path):
    read_columns(path, ("source",), ("text",))


def shared(pattern):
    return [path.read_bytes() for path in sorted(FILES.glob(pattern))]


JSON_LINES = b'{"text": "One.", "n": 1, "m": {"a": [1, 2]}}\n{"text": "Two.", "n": 2.5, "m": {"a": []}}\n' * 2
PAGE = "# Café\n\nOne line\nand another.\n\n```\na\n\nb\n```\n".encode()
MARKDOWN = b"| Avoid | Use |\n|---|---|\n| commence, start | **begin** |\n| currently | (omit) |\n"
PAIRS = [b"source,approved\nOne.,Two.\n", b"a b\tc d\ne\tf\n", b'{"source": "a", "target": "b"}\n']
RULES = [b"4.5\t0.75\t[NN]\trecipient\twinner\n" * 2, b"a\tb\t0.5\t0.5\t2\t1\n", MARKDOWN]
# The forms that each reader takes in turn: a file name, samples, and what reads them.
READERS = {
    "delimited": [
        ("a.csv", shared("[cs][mp]*.csv") + [b'id,text\n1,"a\nb"\n2,c\n'] * 3, read_corpus),
        ("a.tsv", [*shared("*.tsv"), "id\ttext\n1\tCafé\n".encode("utf-16")], read_corpus),
    ],
    "json": [
        ("a.jsonl", [JSON_LINES, JSON_LINES, *shared("*.json*")], read_corpus),
        ("a.jsonl.gz", [gzip.compress(JSON_LINES, mtime=0)], read_corpus),
    ],
    "text": [("a.txt", [PAGE], read_corpus), ("a.txt", [PAGE], partial(read_corpus, markup="markdown"))],
    "page": [("a.md", [PAGE], read_corpus)],
    "workbook": [("a.xlsx", shared("*.xlsx"), read_corpus)],
    "parquet": [("a.parquet", shared("*.parquet"), read_corpus)],
    "delta": [("log.json", shared("delta/_delta_log/*1.json"), read_delta)],
    "glossary": [("g.csv", [*shared("glossary*"), MARKDOWN, MARKDOWN], apply_glossary)],
    "keep": [("k.csv", [*shared("keep*"), "Café Noir\n顕微鏡\n".encode()], find_terms)],
    "vocabulary": [("v.csv", [*shared("vocabulary*"), b'{"be": ["is", "are"]}'], Vocabulary.read)],
    "rules": [("r", RULES, read_rules)],
    "pairs": [("p.tsv", PAIRS, read_pairs)],
    "sheet": [("s.csv", [PAIRS[0], *shared("*.xlsx")], read_sheet)],
}


def main(folder, cases, seconds, *readers):
    logging.disable()
    pa.set_memory_pool(pa.system_memory_pool())
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    for reader in readers:
        forms, deadline = READERS[reader], time.process_time() + float(seconds)
        case = 0
        while case < int(cases) and time.process_time() < deadline:
            name, samples, read = forms[case % len(forms)]
            path, generator = Path(folder, name), random.Random(case // len(forms))
            path.write_bytes(damaged(generator.choice(samples), generator))
            # The signal of this timer ends the process, wherever it is stuck.
            signal.setitimer(signal.ITIMER_PROF, MOST_SECONDS_A_CASE)
            try:
                with suppress(SimpError):
                    read(str(path))
            except BaseException as error:
                error.add_note(f"Case {case} of {reader} is in {path}.")
                raise
            case += 1
        sys.stdout.write(f"{reader} {case}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
