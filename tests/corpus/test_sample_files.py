"""The files under inputs/, from the command to its published output."""

import datetime
import re
from pathlib import Path

import pandas as pd
import pytest
import toy

FILES = Path(__file__).parents[1] / "inputs"
BEGUN = ["We begin work on Monday.", "They buy a van.", "Tenants must obtain permission."]


@pytest.fixture
def simplify(simp, tmp_path, monkeypatch):
    """Runs `copy` with a glossary and without Ray, and gives the output as pandas reads it."""
    monkeypatch.setattr("simp_core.cluster.simplify.RayScheduler", lambda *_, **__: toy.InProcess())

    def call(source, *flags, glossary=FILES / "glossary.csv"):
        command = ["simplify", FILES / source, tmp_path / "out", "--model", "copy", "--glossary", glossary]
        code, _, error = simp(*command, *flags)
        assert code == 0, error
        assert (tmp_path / "out/_SUCCESS").exists()
        return pd.read_parquet(tmp_path / "out")

    return call


@pytest.mark.parametrize("name", ["book.xlsx", "array.json"])
def test_a_workbook_and_an_array_give_their_rows(simplify, name):
    assert list(simplify(name)["simplified"]) == BEGUN


def test_sparks_dates_are_the_same_afterwards(simplify):
    dates = [datetime.date(2024, 1, 1), datetime.date(9999, 12, 31), datetime.date(1, 1, 1)]
    assert [time.date() for time in simplify("int96.parquet")["valid_to"]] == dates


def test_the_index_of_a_frame_still_names_its_rows(simplify):
    assert simplify("pandas_setindex.parquet")["simplified"].to_dict() == dict(enumerate(BEGUN, 101))


def test_a_cut_emoji_costs_only_its_line(simplify, tmp_path):
    assert list(simplify("cut_emoji.jsonl", "--max-failed", 0.5)["text"]) == ["Good day."]
    assert '"line": 2' in (tmp_path / "out/_simp_unreadable.jsonl").read_text()


def test_three_columns_of_an_export_are_rewritten_at_once_and_its_markup_stays_whole(simplify, tmp_path):
    entries = ["taking,using", "guidance,advice", "discontinue,stop", "strong,firm", "src,source"]
    glossary = toy.write_lines(tmp_path / "g.csv", entries)
    columns = ["--column", "title", "--column", "summary", "--column", "body"]
    [row] = simplify("cms_export.csv", *columns, glossary=glossary).to_dict("records")
    assert row["simplified_title"] == "Using warfarin"
    assert row["simplified_summary"] == row["summary"].replace("Guidance", "Advice")
    assert row["simplified_body"] == row["body"].replace("discontinue", "stop") != row["body"]


def test_each_sentence_of_a_wrapped_text_is_read_whole(tmp_path):
    title, paragraph = (FILES / "wrapped.txt").read_text().split("\n\n")
    sentences = re.split(r"(?<=\.) ", " ".join(paragraph.split()))
    _, decoded = toy.run_job(FILES / "wrapped.txt", tmp_path / "out", markup="markdown")
    assert sorted(decoded) == sorted([title, *sentences])


def test_the_term_column_of_a_keep_list_is_kept(simplify, tmp_path):
    source = toy.write_lines(tmp_path / "in.txt", ["They purchase it under the Right to Purchase."])
    output = simplify(source, "--keep", FILES / "keep.csv")
    assert list(output["simplified"]) == ["They buy it under the Right to Purchase."]
