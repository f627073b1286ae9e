import csv
import json

import openpyxl
import pytest
import toy

from simp_core.evaluation.ratings import agreement

SOURCES = ["=SUM(A1:A9) yields the aggregate.", *toy.SENTENCES[:4]]
ALPHA = ["=SUM(A1:A9) gives the total.", *(f"{sentence} Good." for sentence in SOURCES[1:])]
OMEGA = [ALPHA[0], *(f"{sentence} Bad." for sentence in SOURCES[1:])]


@pytest.fixture
def export(simp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [
        toy.write_lines(tmp_path / name, lines)
        for name, lines in [("s", SOURCES), ("alpha", ALPHA), ("omega", OMEGA)]
    ]
    return lambda sheet: simp(
        "ratings", "export", sheet, "--source", files[0], "--output", *files[1:], "--key", "key.json"
    )


def fill(name, rate):
    book = openpyxl.load_workbook("sheet.xlsx")
    for _, _, rewrite, grammar, meaning in book.active.iter_rows(2):
        grammar.value, meaning.value = rate(rewrite.value)
    book.save(name)


def test_the_sheet_is_blind_and_shuffled_and_formulas_stay_text(export):
    assert export("sheet.xlsx")[0] == 0
    rows = list(openpyxl.load_workbook("sheet.xlsx").active.iter_rows(2))
    assert sorted(row[2].value for row in rows) == sorted({*ALPHA, *OMEGA})
    assert {cell.data_type for row in rows for cell in row[:3]} == {"s"}
    assert not any(name in cell.value for row in rows for cell in row[:3] for name in ("alpha", "omega"))
    assert [row[2].value.split()[-1] for row in rows if "SUM" not in row[2].value] != ["Good.", "Bad."] * 4
    assert "exists already" in export("sheet.xlsx")[2]


@pytest.mark.parametrize("three", ["3,0", "3E+00", "3.00E+00"])
def test_a_csv_sheet_disarms_formulas_and_reads_back_as_a_spreadsheet_saves_it(export, simp, three):
    export("sheet.csv")
    with open("sheet.csv", encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert ["'" + SOURCES[0], "'" + ALPHA[0]] in [row[1:3] for row in rows]
    with open("saved.csv", "w", encoding="utf-16", newline="") as file:
        filled = [[*row[:3], three, " 2"] for row in rows]
        csv.writer(file, delimiter=";").writerows(
            [["My ratings"], [], [name.title() for name in header], [], *filled]
        )
    figures = json.loads(simp("ratings", "score", "saved.csv", "--key", "key.json", "--json")[1])
    assert figures["systems"]["omega"]["grammar"] == {"ratings": 5, "mean": 3, "mode": 3, "median": 3}


def test_filled_sheets_give_each_systems_figures(export, simp):
    export("sheet.xlsx")
    fill("one.xlsx", lambda text: (1, 2) if "Bad" in text else (4, 4))
    fill("two.xlsx", lambda text: (1, None) if "Bad" in text else (4, 3))
    figures = json.loads(simp("ratings", "score", "one.xlsx", "two.xlsx", "--key", "key.json", "--json")[1])
    assert figures["systems"]["alpha"]["meaning"] == {"ratings": 10, "mean": 3.5, "mode": 3, "median": 3.5}
    assert figures["systems"]["omega"]["grammar"] == {"ratings": 10, "mean": 1.6, "mode": 1, "median": 1}
    assert figures["agreement"]["grammar"] == {"alpha": 1, "exact": 100}
    assert figures["agreement"]["meaning"]["exact"] == 0
    assert (
        "agreement: alpha 1, exact 100%"
        in simp("ratings", "score", "one.xlsx", "two.xlsx", "--key", "key.json")[1]
    )


@pytest.mark.parametrize(
    ("rating", "message"), [(5, "row 2: grammar is '5'"), (2.5, "is '2.5'"), (None, "no ratings")]
)
def test_a_wrong_rating_is_named(export, simp, rating, message):
    export("sheet.xlsx")
    fill("one.xlsx", lambda text: (rating, None))
    assert message in simp("ratings", "score", "one.xlsx", "--key", "key.json")[2]


def test_alpha_by_hand():
    # Mean ranks of 1, 2 and 4 are 1.5, 4 and 5.5. Observed: 2 * (2.5² + 1.5²) / 6. Expected: 2 * 90 / 30.
    assert agreement([[1, 1], [1, 2], [2, 4], [3]]) == pytest.approx(
        {"alpha": 1 - (17 / 6) / 6, "exact": 100 / 3}
    )
    assert agreement([[3], [4]]) == {"alpha": None, "exact": None}


def test_another_file_of_simp_is_not_taken_for_the_key(simp, tmp_path):
    key = toy.write_lines(tmp_path / "model.json", ['{"format_version": 1, "system": "copy"}'])
    code, _, error = simp("ratings", "score", "sheet.xlsx", "--key", key)
    assert (code, error) == (2, f"simp: {key}: is not a key that `simp ratings export` wrote\n")


def test_the_sheet_and_the_key_need_a_name_each(export):
    assert "is both the sheet and the key" in export("key.json")[2]
