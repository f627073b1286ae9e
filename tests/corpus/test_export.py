"""`simp export`."""

import csv
import datetime
import io
import json
import shutil
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
import toy

from simp_core import SimpError
from simp_core.corpus.export import export_run
from simp_core.io import storage

STORED = Path(__file__).parents[1] / "stored/version-1/output"
TEXTS = ["We purchased it,\n“é”.", "=SUM(A1)", "007", "-5", None, "a\x01_x0041_"]


def run(folder, **columns):
    storage.write_table(f"{folder}/in", pa.table(columns))
    toy.run_job(f"{folder}/in", f"{folder}/out", 2)
    return f"{folder}/out"


def read_csv(path):
    return list(csv.DictReader(io.StringIO(storage.read_bytes(path).decode("utf-8-sig"), newline="")))


def test_tables_hold_every_row_and_text_stays_text(folder):
    output = run(folder, id=[1, 2, 3, -4, 5, 10**17], text=TEXTS)
    simplified = ["We bought it,\n“é”.", *TEXTS[1:]]
    for suffix in ("csv", "jsonl", "xlsx"):
        assert export_run(output, f"{folder}/to/all.{suffix}")["rows"] == 6

    rows = read_csv(f"{folder}/to/all.csv")
    assert list(rows[0]) == ["id", "text", "simplified", "simplify_status", "simplify_confidence"]
    assert [row["simplified"] for row in rows] == [simplified[0], "'=SUM(A1)", "007", "-5", "", TEXTS[5]]

    rows = [json.loads(line) for line in storage.read_bytes(f"{folder}/to/all.jsonl").splitlines()]
    assert [(row["text"], row["simplified"]) for row in rows] == list(zip(TEXTS, simplified, strict=True))
    assert rows[0]["simplify_edits"][0]["replacement"] == "bought"

    sheet = openpyxl.load_workbook(io.BytesIO(storage.read_bytes(f"{folder}/to/all.xlsx"))).active
    assert [cell.value for cell in sheet["A"]] == ["id", 1, 2, 3, -4, 5, str(10**17)]
    assert [(cell.value, cell.data_type) for cell in sheet["C"][1:5]] == [(t, "s") for t in simplified[:4]]
    assert sheet["C7"].value == "a_x0001__x005F_x0041_"


def test_values_that_json_lacks_are_written_as_text_or_null(tmp_path):
    far = pa.array([10**15], pa.timestamp("ms"))
    other = {"at": far, "day": [datetime.date(2020, 1, 2)], "raw": [b"\xff"], "x": [[float("nan"), 1.5]]}
    output = run(tmp_path, text=["Go."], **other)
    for suffix in ("csv", "jsonl", "xlsx"):
        export_run(output, f"{tmp_path}/all.{suffix}")
    row = json.loads((tmp_path / "all.jsonl").read_text())
    assert [row[name] for name in ("day", "raw", "x")] == ["2020-01-02", "/w==", [None, 1.5]]
    assert read_csv(f"{tmp_path}/all.csv")[0]["x"] == "[null, 1.5]"


def test_a_text_that_no_cell_holds_is_refused_and_the_earlier_file_stays(folder):
    output = run(folder, text=["Go.", "1" * 40_000])
    storage.write_bytes(f"{folder}/to/all.xlsx", b"old")
    with pytest.raises(SimpError, match="row 2, column 'text' has more than the 32,767"):
        export_run(output, f"{folder}/to/all.xlsx")
    assert toy.contents(f"{folder}/to") == {"all.xlsx": b"old"}


def test_a_tree_differs_from_the_one_that_came_in_only_in_prose(folder):
    files = {
        "a/b/page.md": "\ufeff---\r\nt: purchased\r\n---\r\nWe *purchased* `purchased`.\r\n".encode(),
        "wide.html": "<p>We <b>purchased</b> a café.</p>".encode("utf-16"),
        "empty.md": b"",
    }
    for name, content in files.items():
        storage.write_bytes(f"{folder}/site/{name}", content)
    toy.run_job(f"{folder}/site", f"{folder}/out")
    assert export_run(f"{folder}/out", f"{folder}/easy")["files"] == 3
    assert toy.contents(f"{folder}/easy") == files | {
        "a/b/page.md": files["a/b/page.md"].replace(b"*purchased*", b"*bought*"),
        "wide.html": "<p>We <b>bought</b> a café.</p>".encode("utf-16"),
    }
    for place in ("site", "site/easy", "out/all.csv"):
        with pytest.raises(SimpError, match="would write into the run's"):
            export_run(f"{folder}/out", f"{folder}/{place}")


@pytest.mark.parametrize("path", ["../b.md", "a/../../b.md", "/b.md", "", None, "a.md", "link/b.md"])
def test_a_path_that_is_not_a_new_file_below_the_destination_is_refused_first(tmp_path, path):
    output = run(tmp_path, path=["a.md", path], text=["Go.", "Stay."])
    (tmp_path / "easy").mkdir()
    (tmp_path / "easy/link").symlink_to(tmp_path)
    with pytest.raises(SimpError, match="row 2: the path"):
        export_run(output, f"{tmp_path}/easy")
    assert not (tmp_path / "easy/a.md").exists()
    assert not (tmp_path / "b.md").exists()


@pytest.mark.parametrize(("name", "destination"), [("a.md", "site"), ("a.csv", "site/a.csv")])
def test_an_input_that_was_given_as_a_glob_is_never_written_over(folder, name, destination):
    storage.write_bytes(f"{folder}/site/{name}", b"text\nWe purchased it.\n")
    before = toy.contents(f"{folder}/site")
    toy.run_job(f"{folder}/site/**/*{name[1:]}", f"{folder}/out")
    with pytest.raises(SimpError, match="would write into the run's input"):
        export_run(f"{folder}/out", f"{folder}/{destination}")
    assert toy.contents(f"{folder}/site") == before
    assert export_run(f"{folder}/out", f"{folder}/site/beside.jsonl")["rows"] == 1


def test_the_runs_lists_are_never_written_over(tmp_path, simp, monkeypatch):
    monkeypatch.setattr("simp_core.cluster.simplify.RayScheduler", lambda *_, **__: toy.InProcess())
    source = toy.write_lines(tmp_path / "in.txt", ["We won."])
    approved = toy.write_lines(tmp_path / "approved.csv", ["source,approved", "We won.,We did."])
    assert simp("simplify", source, tmp_path / "out", "--model", "copy", "--approved", approved)[0] == 0
    with pytest.raises(SimpError, match="the run's --approved file"):
        export_run(f"{tmp_path}/out", approved)


@pytest.mark.parametrize(
    ("paths", "message"),
    [(["a", "a/b"], "clashes"), (["a/b", "a"], "clashes"), (["a", "out/a.md"], "the run's output")],
)
def test_a_tree_whose_paths_clash_or_lead_into_the_output_is_refused_first(tmp_path, paths, message):
    output = run(tmp_path, path=paths, text=["Go.", "Stay."])
    with pytest.raises(SimpError, match=f"row 2: the path .*{message}"):
        export_run(output, str(tmp_path))
    assert not (tmp_path / "a").exists()


def test_a_tree_is_refused_where_its_column_of_encodings_holds_none(tmp_path):
    with pytest.raises(SimpError, match="holds 5, which is not an encoding"):
        export_run(run(tmp_path, path=["a.md"], text=["Go."], encoding=[5]), f"{tmp_path}/easy")


def test_dates_past_pythons_last_year_are_written_as_text_wherever_they_lie(tmp_path):
    day = pa.array([3_000_000], pa.date32())
    kinds = {"list": pa.list_(day.type), "struct": pa.struct({"on": day.type})}
    values = {"list": [3_000_000], "struct": {"on": 3_000_000}, "map": [("on", 3_000_000)]}
    kinds["map"] = pa.map_(pa.string(), day.type)
    nested = {name: pa.array([values[name]], kind) for name, kind in kinds.items()}
    export_run(run(tmp_path, text=["Go."], day=day, **nested), f"{tmp_path}/all.jsonl")
    row, far = json.loads((tmp_path / "all.jsonl").read_text()), "10183-09-21"
    assert [row[name] for name in ("day", *nested)] == [far, [far], {"on": far}, [["on", far]]]


def test_no_cell_of_a_csv_but_a_number_starts_like_a_formula(tmp_path):
    export_run(run(tmp_path, text=["＝SUM(A1)"], raw=[b"\xf8a"], small=[-1e-9]), f"{tmp_path}/all.csv")
    [row] = read_csv(f"{tmp_path}/all.csv")
    assert [row[name] for name in ("text", "raw", "small")] == ["'＝SUM(A1)", "'+GE=", "-1e-09"]


def test_an_output_of_the_first_release_is_exported_when_its_manifest_is_cut_off(tmp_path):
    (shutil.copytree(STORED, tmp_path / "out") / "_manifest.json").write_text("")
    assert export_run(f"{tmp_path}/out", f"{tmp_path}/all.csv")["rows"] == 8


def test_several_columns_are_exported_side_by_side(tmp_path, simp, monkeypatch):
    monkeypatch.setattr("simp_core.cluster.simplify.RayScheduler", lambda *_, **__: toy.InProcess())
    source = toy.write_lines(tmp_path / "in.csv", ["title,body", "We remit.,<p>You <b>remit</b>.</p>"])
    flags = ["--model", "copy", "--glossary", toy.write_lines(tmp_path / "g.csv", ["remit,pay"])]
    assert simp("simplify", source, tmp_path / "out", "--column", "title", "--column", "body", *flags)[0] == 0
    assert simp("export", tmp_path / "out", tmp_path / "all.csv")[0] == 0
    [row] = read_csv(f"{tmp_path}/all.csv")
    assert (row["simplified_title"], row["simplified_body"]) == ("We pay.", "<p>You <b>pay</b>.</p>")


def test_plain_text_comes_back_line_for_line(tmp_path):
    toy.run_job(toy.write_lines(tmp_path / "in.txt", ["We purchased it.", "", "Go."]), tmp_path / "out")
    export_run(f"{tmp_path}/out", f"{tmp_path}/easy.txt")
    assert (tmp_path / "easy.txt").read_text() == "We bought it.\n\nGo.\n"


def test_an_output_of_the_first_release_is_exported(tmp_path, simp):
    code, printed, _ = simp("export", STORED, tmp_path / "all.csv", "--json")
    assert (code, json.loads(printed)["rows"]) == (0, 8)
    stored = storage.read_table(str(STORED))["simplified"].to_pylist()
    assert [row["simplified"] for row in read_csv(f"{tmp_path}/all.csv")] == stored
    for name in ("tree", "all.parquet"):
        code, _, error = simp("export", STORED, tmp_path / name)
        assert code != 0
        assert ".csv, .tsv, .jsonl" in error
