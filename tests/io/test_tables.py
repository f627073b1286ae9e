import json
import random
import re
import zipfile

import pytest

from simp_core import SimpError
from simp_core.io import storage
from simp_core.io.sheets import write_sheet
from simp_core.io.tables import read_columns
from simp_core.pairs.files import read_pairs

PAIR = ['We obtained "tea", at the café.', "We got tea."]
FORMS = {
    "a.csv": ('My list\n\nNote;APPROVED;Source\n"a\nb";We got tea.;"We obtained ""tea"", at the café."\n', 4),
    "a.tsv": ("source\tapproved\n\n" + "\t".join(PAIR), 3),
    "a.md": (f"# Ours\n\n| source | approved |\n|--|:-:|\n| {PAIR[0]} | {PAIR[1]} |\n", 5),
    "a.jsonl": (json.dumps({"n": 1, "source": PAIR[0], "approved": PAIR[1]}), 1),
    "fenced.jsonl": ("```json\n" + json.dumps({"source": PAIR[0], "approved": PAIR[1]}) + "\n```\n", 2),
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_row_with_its_line(tmp_path, name, encoding):
    content, line = FORMS[name]
    (tmp_path / name).write_bytes(content.encode(encoding))
    assert read_columns(str(tmp_path / name), ("source", "approved")) == [(line, PAIR)]
    assert read_pairs(str(tmp_path / name)) == [tuple(PAIR)]


@pytest.mark.parametrize("sign", "=+-@＝＋－＠")
def test_no_cell_of_a_csv_sheet_starts_like_a_formula(tmp_path, sign):
    write_sheet(str(tmp_path / "a.csv"), [["source"], [f"{sign}A1"]], {})
    assert read_columns(str(tmp_path / "a.csv"), ["source"]) == [(2, [f"'{sign}A1"])]


def test_an_approved_workbook_on_s3_gives_pairs_but_for_open_rows(bucket):
    write_sheet(f"{bucket}/a.xlsx", [["source", "approved"], ["Not yet.", ""], PAIR], {})
    assert read_pairs(f"{bucket}/a.xlsx") == [tuple(PAIR)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n", "no row has the headings source, approved"),
        (b"source,approved\nOne, two,Three\n", "line 2: has 3 cells"),
        (b'source,approved\n"One,Two\n', "line 2: a cell starts with a quote"),
        (b'// Exported\n{"source": "One.", "approved": "Two."}\n', "line 1: not a JSON object"),
        (b"\xd0\xcf\x11\xe0 old", "without a password"),
    ],
)
def test_a_table_that_is_ambiguous_gets_its_cause(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(SimpError, match=message):
        read_columns(str(tmp_path / "a.csv"), ("source", "approved"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "cp932"])
def test_a_large_file_is_told_from_a_sample_that_cuts_no_character(tmp_path, encoding):
    lines = ["x" * 77] * 14_000 + ["会議は来週の上旬に延期されました。"] * 40_000
    (tmp_path / "a.txt").write_bytes("\n".join(lines).encode(encoding))
    assert storage.read_lines(str(tmp_path / "a.txt")) == lines


def test_utf8_is_never_taken_for_another_encoding_however_odd_its_text():
    generator = random.Random(0)
    pieces = ["→", "★", "©®", "😀", " ", "word ", "\n", "\x1b[0m", "é", "—", "①", "Ã©", "本", "ｱ", "|"]
    for _ in range(1000):
        text = "".join(generator.choices(pieces, k=generator.choice([3, 10, 60])))
        assert storage.encoding_of(text.encode()) == "utf-8"


def test_a_workbook_that_lacks_a_style_is_refused_and_prints_nothing(tmp_path, capsys):
    write_sheet(str(tmp_path / "whole.xlsx"), [["source", "approved"], PAIR], {})
    with zipfile.ZipFile(tmp_path / "whole.xlsx") as old, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<cellStyleXfs.*</cellStyleXfs>", b"<cellStyleXfs/>", old.read(name)))
    with pytest.raises(SimpError, match="not a workbook that simp reads"):
        read_pairs(str(tmp_path / "a.xlsx"))
    assert not capsys.readouterr().out
