import csv
import json

import pytest
import toy

from simp_core.evaluation.verdicts import wilson_interval

SOURCES = [f"Sentence {number} is long." for number in range(10)]
OURS = ["Good 0.", "Good 1.", "Good 2.", "Bad 3.", *SOURCES[4:]]


@pytest.fixture
def rows(simp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [
        ("source", SOURCES),
        ("ours", [f"{s} {o}" if s != o else s for s, o in zip(SOURCES, OURS, strict=True)]),
    ]
    source, ours = (toy.write_lines(tmp_path / name, lines) for name, lines in texts)
    flags = ["--source", source, "--output", ours, source, "--key", "key.json", "--verdicts"]
    assert simp("ratings", "export", "sheet.csv", *flags)[0] == 0
    with open("sheet.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill(name, rows, judge):
    lines = ["Item;Verdict", *(f"{row['item']};{judge(row['rewrite'])}" for row in rows)]
    with open(name, "w") as file:
        file.write("\n".join(lines))
    return name


def test_shares_are_over_all_sentences_and_a_split_verdict_counts_half(simp, rows):
    assert len(rows) == 4
    first = fill("a.csv", rows, lambda text: "Helped" if "Good" in text else "wrong")
    second = fill("b.csv", rows, lambda text: "helped" if "Good" in text else "broken")
    figures = json.loads(simp("ratings", "score", first, second, "--key", "key.json", "--json")[1])
    ours, copy = figures["systems"]["ours"], figures["systems"]["source"]
    assert [ours[key] for key in ("sentences", "changed", "errors", "wrong", "helped")] == [10, 40, 10, 5, 30]
    assert (copy["errors"], copy["helped"], figures["agreement"]) == (0, 0, 75)
    assert "30.0 (10.8 to 60.3)" in simp("ratings", "score", first, "--key", "key.json")[1]


@pytest.mark.parametrize(
    ("other", "message"), [("fine", "the verdict is 'fine'"), ("", "1 items have no verdict")]
)
def test_an_unknown_or_missing_verdict_is_refused(simp, rows, other, message):
    sheet = fill("a.csv", rows, lambda text: "helped" if "Good" in text else other)
    assert message in simp("ratings", "score", sheet, "--key", "key.json")[2]


def test_the_interval_is_wilsons():
    assert wilson_interval(0, 300) == pytest.approx((0, 1.264), abs=1e-3)
    assert wilson_interval(24, 300) == pytest.approx((5.43, 11.63), abs=1e-2)
