"""Files as people save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy
from hypothesis import given, settings
from hypothesis import strategies as st

from simp_core import SimpError

ROWS = [
    {"id": "007", "text": 'The café purchased “beans”, and said "no; thanks".'},
    {"id": "1.50", "text": "We obtained it\nfor €5."},
    {"id": "x", "text": ""},
]


def table(separator=",", end="\n", header=("id", "text"), above=(), between=(), pad=0):
    text = io.StringIO()
    rows = [*above, header, [*ROWS[0].values()], *between, *([*row.values()] for row in ROWS[1:]), *between]
    for row in rows:
        line = io.StringIO()
        csv.writer(line, delimiter=separator).writerow([*row, *[""] * pad])
        text.write(line.getvalue().removesuffix("\r\n") + end)
    return text.getvalue()


def json_lines(end="\n"):
    return "".join(json.dumps(row, ensure_ascii=False) + end for row in ROWS)


def parquet_with_a_name_that_is_not_text():
    buffer = io.BytesIO()
    pq.write_table(pa.table({"text": ["One."], "name": [1]}), buffer, store_schema=False)
    return buffer.getvalue().replace(b"name", b"n\x81me")


def read(folder, name, content, **request):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    toy.run_job(folder / name, folder / "out", shard_rows=2, **request)
    output = pq.read_table(folder / "out")
    return output.select([name for name in output.column_names if not name.startswith("simplif")]).to_pylist()


SAVED = {
    "clean.csv": table(),
    "no final line end.csv": table().rstrip(),
    "windows.CSV": table(end="\r\n").encode("utf-8-sig"),
    "old mac.csv": table(end="\r"),
    "european excel.csv": table(";", "\r\n").encode("cp1252"),
    "separator line.csv": "sep=;\r\n" + table(";"),
    "fenced.csv": "```csv\n" + table() + "```\n",
    "pipes.csv": table("|"),
    "title.csv": table(above=[["Notices, as text"], []], between=[[], ["", ""]]),
    "padded title.csv": table(above=[["Notices", ""], ["", ""]], pad=2),
    "title is the column.csv": table(above=[["Text", ""]]),
    "spaced header.csv": table(header=(" id", " text ")),
    "excel unicode.tsv": table("\t", "\r\n").encode("utf-16"),
    "no mark.tsv": table("\t").encode("utf-16-le"),
    "a.csv.gz": gzip.compress(table().encode()),
    "a.csv.bz2": bz2.compress(table().encode()),
    "a.tsv.xz": lzma.compress(table("\t").encode()),
    "unpacked by the browser.csv.gz": table(),
    "a.jsonl.zst": pa.compress(json_lines().encode(), "zstd", asbytes=True),
    "windows.jsonl": json_lines("\r\n\r\n").encode("utf-8-sig"),
    "array.json": json.dumps(ROWS, indent=1),
    "array on one line.json": json.dumps(ROWS),
    "fenced.json": "```json\n" + json.dumps(ROWS, indent=1) + "\n```\n",
    "fenced.jsonl": "```\n" + json_lines() + "```",
    "jq.json": "".join(json.dumps(row, indent=2) + "\n" for row in ROWS),
    "spark.csv": table().replace('""no; thanks""', r"\"no; thanks\""),
    "powershell.json": json_lines("\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_it_was_saved_reads_like_a_clean_one(tmp_path, name):
    assert read(tmp_path, name, SAVED[name]) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.txt", "One.\r\n\r\n  Two\u2028more.", [{"text": t} for t in ("One.", "", "  Two\u2028more.")]),
        ("a.csv", "ID,TEXT\n1,One.\n2", [{"ID": "1", "TEXT": "One."}, {"ID": "2", "TEXT": None}]),
        ("a.csv", 'id, text\n  \n1, "One, two."\n', [{"id": "1", "text": "One, two."}]),
        ("a.csv", ",text\n0,One.\n", [{"column_1": "0", "text": "One."}]),
        ("a.csv", 'text\nOne, two.\n"Three; four."\n', [{"text": "One, two."}, {"text": "Three; four."}]),
        ("a.tsv", 'id\ttext\n1\t"No," he said.\n', [{"id": "1", "text": '"No," he said.'}]),
        ("a.tsv", 'text\n"No," he said.\n', [{"text": '"No," he said.'}]),
        (
            "a.jsonl",
            '{"Text": null, "m": {}}\n{"Text": "2020-01-01", "m": {"a": [1]}}\n{}',
            [{"Text": None, "m": None}, {"Text": "2020-01-01", "m": {"a": [1]}}, {"Text": None, "m": None}],
        ),
    ],
)
def test_rows_are_read_as_written(tmp_path, name, content, expected):
    assert read(tmp_path, name, content) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,Fine.\n2,One, two.\n", "line 3: has 3 cells, and the header has 2"),
        ("a.csv", 'id,text\n1,"Open\n2,Next.\n', "line 2: a cell starts with a quote"),
        ("a.csv", "id;body\n1;text\n", "choose one of id, body"),
        ("a.csv", "id,text,id\n1,One.,2\n", "two columns are named 'id'"),
        ("a.csv", "id,text\n", "has no rows"),
        ("a.txt", "Café.\n".encode() + "Café.\n".encode("cp1252"), "line 2: not UTF-8 text.*--encoding"),
        ("a.csv", b'text,"two\nlines \x81"\nOne.,1\n', "line 1: not UTF-8"),
        ("a.tsv", b'"Two\nlines"\ntext\t\x81\nOne.\t1\n', "line 3: not UTF-8"),
        ("a.jsonl", b'{"text": "One.", "\x81": 1}', "line 1: not UTF-8"),
        ("a.jsonl", '{"text": "One.", "m": {"\\ud800": 1}}', "line 1: 'm' does not fit"),
        ("a.jsonl", '{"text": "One.", "\\ud800": {}}', "line 1: .* does not fit"),
        ("a.parquet", parquet_with_a_name_that_is_not_text(), "a.parquet: cannot be read"),
        ("a.txt", "Заседание перенесено на неделю.\n".encode("cp1251"), "line 1: not UTF-8"),
        ("a.txt.gz", gzip.compress(b"One.\n" * 99)[:-9], "a.txt.gz: cannot be read"),
        ("a.txt.zst", b"\x28\xb5\x2f\xfd" + b"\xff" * 20, "a.txt.zst: cannot be read"),
        ("a.json", '[\n{"text": "One."},\n{"te', "line 3: not valid JSON: the file ends too soon"),
        ("a.jsonl", '{"text": "a", "n": 1}\n\n{"text": "b", "n": "2"}', "line 3: 'n' does not fit"),
        ("a.jsonl", '{"text": "\\ud800"}', "line 1: 'text' does not fit"),
        ("a.jsonl", '{"text": 5}', "holds int64, not text"),
        ("a.docx", "PK\x03\x04 and more", "taken for Parquet unless"),
    ],
)
def test_a_file_that_is_ambiguous_or_broken_gets_its_cause(tmp_path, name, content, message):
    with pytest.raises(SimpError, match=message):
        read(tmp_path, name, content)
    assert not (tmp_path / "out").exists()


def test_a_guessed_encoding_is_said_and_can_be_overruled(tmp_path, caplog):
    read(tmp_path, "a.txt", "The café in Kraków is open.".encode("cp1250"))
    assert "read as Windows-1252" in caplog.text
    text = "会議は来週に延期されました。"
    assert read(tmp_path, "a.txt", text.encode("cp932"), encoding="cp932") == [{"text": text}]


@pytest.mark.parametrize("stray", [b"\xe9", b"\x92", b"\xc3", b"\x81"])
@pytest.mark.parametrize("place", [0, 20])
def test_a_stray_byte_in_utf8_is_named_and_with_the_flag_costs_only_its_row(tmp_path, caplog, stray, place):
    good = ["The office is open on every day of the week."] * 19 + ["The café is closed."]
    lines = [text.encode() for text in good]
    lines.insert(place, b"It" + stray + b"s here.")
    read(tmp_path, "a.txt", b"\n".join(lines), max_failed=0.5)
    assert "give a corpus --encoding utf-8" in caplog.text or f"line {place + 1}: not UTF-8" in caplog.text
    rows = read(tmp_path, "a.txt", b"\n".join(lines), max_failed=0.5, encoding="utf-8")
    assert [row["text"] for row in rows] == good
    assert f"line {place + 1}: not UTF-8" in caplog.text


def test_a_column_or_a_codec_that_gives_no_text_is_refused(tmp_path):
    with pytest.raises(SimpError, match=r"--column .* is not UTF-8"):
        read(tmp_path, "a.txt", "One.", column="caf\udce9")
    with pytest.raises(SimpError, match="line 1: not UNICODE_ESCAPE text"):
        read(tmp_path, "a.csv", "text,\\ud83d\nOne.,1\n", encoding="unicode_escape")


def test_json_keys_and_types_may_first_appear_late_in_a_file(tmp_path):
    rows = [{"text": None, "n": 1}] * 3000 + [{"text": "One.", "n": 0.5, "late": {"a": ["b"]}}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    toy.run_job(tmp_path / "a.jsonl", tmp_path / "out")
    assert pq.read_table(tmp_path / "out").select(["text", "n", "late"]).to_pylist()[-2:] == [
        {"text": None, "n": 1, "late": None},
        rows[-1],
    ]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.text('ab é,;|\t"\n\r', max_size=12), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_a_spreadsheet_writes_is_read_back(texts, separator, encoding):
    content = io.StringIO()
    csv.writer(content, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    with tempfile.TemporaryDirectory() as folder:
        rows = read(Path(folder), "a.csv", content.getvalue().encode(encoding))
    assert [row["text"] for row in rows] == texts
