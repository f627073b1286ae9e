"""Corpora as Spark, pandas, Excel and web sites write them, and rows that cannot be read."""

import datetime
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import deltalake
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy

from simp_core import SimpError
from simp_core.corpus.cursor import Cursor
from simp_core.corpus.inputs import open_corpus
from simp_core.corpus.listing import select
from simp_core.corpus.plan import plan_shards
from simp_core.corpus.schemas import DEEPEST
from simp_core.corpus.tasks import in_turn
from simp_core.io import storage

FILES = Path(__file__).parents[1] / "inputs"


def read(path, columns="text", encoding=None, **options):
    """Gives the corpus and its rows, as one shard."""
    corpus = open_corpus(select(str(path)).files(), columns, encoding, in_turn, **options)
    [shard] = plan_shards(corpus, 1 << 30, "")
    return corpus, Cursor(corpus.schema, corpus.columns).rows(shard)


def texts(path, **options):
    return read(path, **options)[1].table["text"].to_pylist()


def write(folder, files):
    for name, content in files.items():
        storage.write_bytes(f"{folder}/{name}", content.encode() if isinstance(content, str) else content)
    return folder


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "speech.tsv",
            ['"We must commence the work.', "The van is late.", 'We cannot wait."', "That was all."],
        ),
        ("spark_quotes.csv", ['He said "go", and left.']),
        (
            "array.json",
            ["We commence work on Monday.", "They purchase a van.", "Tenants must obtain permission."],
        ),
        ("cp932.csv", (FILES / "cp932.csv").read_text("cp932").split("1,")[1].split()),
    ],
)
def test_quotes_arrays_and_japanese_excel_are_read(name, expected):
    assert texts(FILES / name) == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", 'id,text\n1,"A \\"B\\"\nin C:\\\\x"\n2,D:\\\\y\n', ['A "B"\nin C:\\x', "D:\\\\y"]),
        ("a.csv", 'id,text\n1,"Save to C:\\"\n', ["Save to C:\\"]),
        ("a.tsv", 'id\ttext\n1\t"Go."\n2\tHe said "no".\n', ['"Go."', 'He said "no".']),
        ("a.tsv", 'id\ttext\n1\t"One\ntwo"\n2\t"A ""B"""\n', ["One\ntwo", 'A "B"']),
        ("a.txt", "The sign said “CAFÉ” in red.".encode("cp1252"), ["The sign said “CAFÉ” in red."]),
    ],
)
def test_each_way_of_quoting_is_told_from_the_others(tmp_path, name, content, expected):
    assert texts(write(tmp_path, {name: content})) == expected


@pytest.mark.parametrize("pattern", ["", "/*.parquet"])
def test_a_delta_table_gives_only_its_present_rows(pattern):
    assert read(f"{FILES}/delta{pattern}")[1].table["id"].to_pylist() == [1, 3]


def test_a_partitioned_delta_table_is_read_from_its_checkpoint_on_s3(tmp_path, bucket):
    deltalake.write_deltalake(tmp_path, pa.table({"text": ["a", "b"], "k": ["x y", "z"]}), partition_by="k")
    deltalake.DeltaTable(tmp_path).delete("k = 'z'")
    deltalake.DeltaTable(tmp_path).create_checkpoint()
    deltalake.write_deltalake(tmp_path, pa.table({"text": ["c"], "k": ["z"]}), mode="append")
    write(bucket, toy.contents(tmp_path))
    assert read(bucket)[1].table.to_pylist() == [{"text": "a", "k": "x y"}, {"text": "c", "k": "z"}]


def test_a_delta_table_that_lost_a_file_is_refused(tmp_path):
    shutil.copytree(FILES / "delta", tmp_path / "t")
    for file in (tmp_path / "t").glob("*.parquet"):
        file.unlink()
    with pytest.raises(SimpError, match=r"Delta log names .* missing"):
        read(tmp_path / "t")


def test_a_damaged_delta_log_gets_its_cause_in_one_line(tmp_path):
    table = write(shutil.copytree(FILES / "delta", tmp_path / "t"), {f"_delta_log/{1:020}.json": "// Ours\n"})
    command = [sys.executable, "-m", "simp_core", "simplify", table, tmp_path / "out", "--dry-run"]
    done = subprocess.run(command, env=os.environ | {"RUST_BACKTRACE": "1"}, capture_output=True, text=True)
    assert re.fullmatch(r"simp: .* its Delta log cannot be read: .*Json.*\n", done.stderr)


@pytest.mark.parametrize(
    ("marker", "kind"), [("metadata/v1.metadata.json", "Iceberg"), (".hoodie/hoodie.properties", "Hudi")]
)
def test_other_table_formats_are_refused_by_name(tmp_path, marker, kind):
    write(tmp_path, {marker: "{}", "data/a.parquet": (FILES / "int96.parquet").read_bytes()})
    with pytest.raises(SimpError, match=kind):
        read(tmp_path)


def test_sparks_far_dates_come_through_a_run(tmp_path):
    dates = [datetime.datetime(1, 1, 1), datetime.datetime(9999, 12, 31, 23, 59, 59, 999999)]
    table = pa.table({"text": ["One.", "Two."], "at": dates})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    toy.run_job(tmp_path / "a.parquet", tmp_path / "out")
    assert pq.read_table(tmp_path / "out")["at"].to_pylist() == dates


@pytest.mark.parametrize(
    "index",
    [pd.Index(["x", "y", "z"], name="key"), pd.RangeIndex(10, 16, 2, name="id"), pd.Index([7, 3, 5])],
    ids=["named", "counted", "unnamed"],
)
def test_a_pandas_index_survives_a_run(tmp_path, index):
    pd.DataFrame({"text": ["One.", "Two.", "Three."]}, index).to_parquet(tmp_path / "a.parquet")
    toy.run_job(tmp_path / "a.parquet", tmp_path / "out", shard_rows=2)
    output = pd.read_parquet(tmp_path / "out")
    assert (output.index.name, list(output.index)) == (index.name, list(index))


GOOD = '{"text": "Good.", "n": 1}\n'


@pytest.mark.parametrize(
    ("name", "bad", "cause"),
    [
        ("a.jsonl", rb'{"text": "A cut tweet \ud83d"}', "cut emoji"),
        ("a.jsonl", b'{"text": "Cut', "not a JSON object"),
        ("a.jsonl", b'{"text": 5}', "'text' does not fit"),
        ("a.jsonl", b'{"text": "a", "n": "one"}', "'n' does not fit"),
        ("a.jsonl", b'{"text": "a", "n": 99999999999999999999}', "64 bits"),
        ("a.jsonl", (FILES / "deep.jsonl").read_bytes().strip(), f"more than {DEEPEST} levels"),
        ("a.jsonl", b'{"m": ' + b"[" * 5000, "nested too deeply"),
        ("a.csv", b"1,One, two.", "has 3 cells"),
        ("a.csv", b'1,"Never closed', "starts with a quote"),
        ("a.csv", b'1,"One\nwith "two"\nand three"', "starts with a quote"),
        ("a.csv", b"1,A \x81\xff byte", "not UTF-8"),
        ("a.txt", b"A \0 byte", "holds a NUL"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_row_is_named_and_kept_and_the_others_are_read(tmp_path, name, bad, cause):
    good = {"a.jsonl": GOOD, "a.csv": "1,Good.\n", "a.txt": "Good.\n"}[name].encode()
    first = b"id,text\n" if name == "a.csv" else b"\n" if name == "a.jsonl" else good
    corpus, rows = read(write(tmp_path, {name: first + good + bad + b"\n" + good * 2}))
    [row] = corpus.bad_rows
    assert (row.path, row.line, row.content) == (str(tmp_path / name), 3, bad + b"\n")
    assert cause in row.cause
    assert rows.table["text"].to_pylist() == ["Good."] * (4 if name == "a.txt" else 3)


def test_the_deepest_row_that_is_taken_can_be_read_back(tmp_path):
    nested = json.loads("[" * (DEEPEST - 1) + "1" + "]" * (DEEPEST - 1))
    toy.run_job(
        write(tmp_path / "in", {"a.jsonl": json.dumps({"text": "A.", "m": nested})}), tmp_path / "out"
    )
    assert pq.read_table(tmp_path / "out")["m"].to_pylist() == [nested]
    with pytest.raises(SimpError, match=rf"line 1: 'm' is nested more than {DEEPEST}"):
        toy.run_job(FILES / "deep.jsonl", tmp_path / "deep")


def test_a_row_of_parquet_that_is_not_utf8_spoils_no_other(tmp_path):
    column = pa.array([b"One.", b"Tw\xff", b"Three."]).view(pa.string())
    pq.write_table(pa.table({"text": column}), tmp_path / "a.parquet")
    rows = read(tmp_path)[1]
    assert rows.table["text"].to_pylist() == ["One.", "Three."]
    assert [(row.line, row.content) for row in rows.bad_rows] == [(2, b"Tw\xff")]


def test_a_damaged_footer_is_named_and_does_not_end_the_process():
    [message] = read(FILES / "damaged_footer.pq")[0].unreadable
    assert message.endswith("its footer is damaged")


def test_a_cell_of_70_mb_is_refused_for_its_size(tmp_path):
    corpus, rows = read(write(tmp_path, {"a.csv": 'id,text\n1,"' + "a" * 70_000_000 + '"\n2,Good.\n'}))
    assert [(row.line, "the limit is 67,108,864" in row.cause) for row in corpus.bad_rows] == [(2, True)]
    assert rows.table["text"].to_pylist() == ["Good."]


@pytest.mark.parametrize("note", ["README", "README.md", "readme.txt", "LICENSE", "docs/README.ja.md"])
def test_a_readme_beside_tables_is_skipped_with_a_note(tmp_path, caplog, note):
    assert texts(write(tmp_path, {note: "About.", "a.jsonl": GOOD, "_drafts/b.md": "No."})) == ["Good."]
    assert caplog.messages == [f"skipped what is no part of the corpus: {note}"]


def test_a_folder_of_plain_texts_gives_every_line_as_before(tmp_path):
    assert texts(write(tmp_path, {"README.txt": "About.", "a.txt": "One.\nTwo."})) == [
        "About.",
        "One.",
        "Two.",
    ]


def test_pages_are_rows_that_give_their_bytes_back(tmp_path):
    pages = {
        "README.md": "\ufeff# Café\r\n\r\nOne.".encode(),
        "_posts/a=b/c.md": b"",
        "big.htm": "\ufeff<p>Café</p>\n".encode("utf-16-be"),
        "old.HTML": "<p>The café said “no”.</p>\r".encode("cp1252"),
    }
    rows = read(write(tmp_path, pages | {"logo.png": b"\x89PNG", "robots.txt": "", ".git/a.md": ""}))[1]
    assert rows.table.column_names == ["path", "text", "encoding"]
    assert {r["path"]: r["text"].encode(r["encoding"] or "utf-8") for r in rows.table.to_pylist()} == pages
    assert rows.markups == ["markdown", "markdown", "html", "html"]


def test_pages_among_tables_ask_for_a_glob(tmp_path):
    write(tmp_path, {"a.md": "One.", "b.csv": "text\nTwo."})
    with pytest.raises(SimpError, match=r"holds pages .* glob"):
        read(tmp_path)
    assert texts(tmp_path / "*.md") == ["One."]


def test_a_text_is_read_by_paragraph_under_markdown(tmp_path):
    content = (FILES / "wrapped.txt").read_text() + "\n```\na\n\nb\n```\n"
    rows = read(write(tmp_path, {"a.txt": content}), markup="markdown")[1]
    found = rows.table["text"].to_pylist()
    assert [text.count("\n") for text in found] == [0, 0, 3, 0, 4]
    assert "".join(f"{text}\n" for text in found) == content
    assert set(rows.markups) == {"markdown"}


def test_several_text_columns_may_be_spelled_differently_in_each_file(tmp_path):
    write(tmp_path, {"a.csv": "Title,body\nA,B\n", "b.jsonl": '{"BODY": "D", "title": "C"}'})
    corpus, rows = read(tmp_path, ["body", "title"])
    assert corpus.columns == ("body", "Title")
    assert rows.table.to_pylist() == [{"Title": "A", "body": "B"}, {"Title": "C", "body": "D"}]
    with pytest.raises(SimpError, match="no column 'summary'"):
        read(tmp_path, ["body", "summary"])


def test_a_workbook_is_read_as_it_shows_and_its_sheet_is_chosen(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["Notices"],
        [],
        ["id", "Text", "on"],
        [7, "A_x000D_\nB", datetime.date(2024, 2, 1)],
        [],
        [2.5, 3, True, "x"],
    ]:
        book.active.append(row)
    book.active["A4"].number_format = "000"
    book.create_sheet("Notes").append(["About this file"])
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path)[1].table.to_pylist() == [
        {"id": "007", "Text": "A\r\nB", "on": "2024-02-01", "column_4": None},
        {"id": "2.5", "Text": "3", "on": "TRUE", "column_4": "x"},
    ]
    more = book.create_sheet("More")
    more["A1"], more["A2"] = "text", "Two."
    book.save(tmp_path / "a.xlsx")
    assert texts(tmp_path, sheet="more") == ["Two."]
    for sheet, message in [(None, "choose one of Sheet, More with --sheet"), ("Other", "no sheet 'Other'")]:
        with pytest.raises(SimpError, match=message):
            read(tmp_path, sheet=sheet)
    assert read(FILES / "book.xlsx")[0].rows
