import json
import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy
from playwright.sync_api import sync_playwright

from simp_core.results import Edit
from simp_core.review.run_report import _sentences
from simp_core.rules.table import Rule, RuleTable

MARKUP = '<script>document.title = "run"</script> <img src="x">'


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        assert not os.environ.get("CI"), "CI must open the reports"
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


def open_report(browser, path):
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert requests == [path.as_uri()]
    assert page.locator("script, img").count() == 0
    assert MARKUP in page.inner_text("body")
    assert page.locator("svg rect").first.bounding_box()["width"] > 10
    return page


def test_the_comparison_shows_systems_side_by_side_worst_case_first(browser, simp, tmp_path):
    sources = [f"{MARKUP} We purchased it.", "The dose is 10 mg a day."]
    good = [f"{MARKUP} We bought it.", "Take 10 mg a day."]
    files = {"source": sources, "good": good, "<img>": [sources[0], "The dose is 100 mg a day."]}
    source, *outputs = (toy.write_lines(tmp_path / name, lines) for name, lines in files.items())
    RuleTable.of([Rule("purchased", "bought", 1)]).write(str(tmp_path / "rules.parquet"))
    _, out, _ = simp(
        "evaluate", "--source", source, "--references", outputs[0], "--output", *outputs,
        "--rules", tmp_path / "rules.parquet", "--report", tmp_path / "page.html", "--json",
    )  # fmt: skip
    page = open_report(browser, tmp_path / "page.html")
    assert page.locator("#scores th").all_inner_texts() == ["", "good", "<img>"]
    assert page.locator("#scores td").nth(1).inner_text().startswith(f"{json.loads(out)['sari']:.2f}")
    worst = page.locator(".case").first
    assert worst.locator(".fault").all_inner_texts() == ["Invents a number", "Loses a number"]
    left, right = (side.bounding_box() for side in worst.locator(".sides > div").all())
    assert left["y"] == right["y"]
    assert page.locator(".case ins.rule").all_inner_texts() == ["bought"]


def test_the_run_report_shows_grades_statuses_and_differences(browser, simp, tmp_path):
    texts = [f"Costs\n- We purchased {MARKUP} today.", "We obtained an automobile. It was unsafe.", None]
    pq.write_table(pa.table({"text": texts}), tmp_path / "in.parquet")
    toy.run_job(tmp_path / "in.parquet", tmp_path / "out", shard_rows=2)
    figures = json.loads(simp("report", tmp_path / "out", "--report", tmp_path / "page.html", "--json")[1])
    assert figures["statuses"] == {"empty": 1, "simplified": 1, "unsafe": 1}
    assert figures["after"]["fkgl"] < figures["before"]["fkgl"]
    page = open_report(browser, tmp_path / "page.html")
    grades = [f"{figures[when]['fkgl']:.2f}" for when in ("before", "after")]
    assert page.locator("#scores td").all_inner_texts()[:3] == ["Reading grade (FKGL)", *grades]
    assert page.locator("figure").first.locator("span").all_inner_texts() == [
        "empty",
        "1",
        "simplified",
        "1",
        "unsafe",
        "1",
    ]
    assert page.locator(".output").all_inner_texts()[:2] == ["It was unsafe.", "We got a car."]
    assert page.locator(".case ins.rule").last.inner_text() == "bought"


def test_a_run_that_is_unfinished_or_no_run_gets_no_report(simp, tmp_path):
    pq.write_table(pa.table({"text": toy.SENTENCES}), tmp_path / "in.parquet")
    toy.run_job(tmp_path / "in.parquet", tmp_path / "out", shard_rows=2, stop_after=1)
    assert "not finished" in simp("report", tmp_path / "out", "--report", tmp_path / "page.html")[2]
    assert "not an output" in simp("report", tmp_path / "else", "--report", tmp_path / "page.html")[2]
    assert "would break" in simp("report", tmp_path / "out", "--report", tmp_path / "out/page.html")[2]


def test_an_edit_across_sentences_is_shown_with_them_all():
    found = _sentences("shard", 0, "We came. We saw. We left.", [Edit(7, 11, " and")])
    assert [(case.source, case.output) for case in found] == [
        ("We came. We saw.", "We came and saw."),
        ("We left.",) * 2,
    ]
