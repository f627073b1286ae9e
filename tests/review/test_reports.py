import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy
from nights import VERSION_1, fits_its_width, night, violations

from simp_core.corpus.columns import table_results
from simp_core.corpus.migration import add_sentences
from simp_core.pipeline.prose import plain_sentences
from simp_core.review import run_report
from simp_core.rules.table import Rule, RuleTable

MARKUP = '<script>document.title = "run"</script> <img src="x">'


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
    assert page.locator("#scores th").all_inner_texts() == ["Score", "good", "<img>"]
    assert page.locator("#scores td").nth(1).inner_text().startswith(f"{json.loads(out)['sari']:.2f}")
    worst = page.locator(".case").first
    assert worst.locator(".fault").all_inner_texts() == ["Invents a number", "Loses a number"]
    left, right = (side.bounding_box() for side in worst.locator(".sides > div").all())
    assert left["y"] == right["y"]
    assert page.locator(".case ins.rule").all_inner_texts() == ["bought"]


def test_the_run_report_shows_grades_statuses_and_differences(browser, simp, tmp_path):
    texts = [f"Costs\n- We purchased {MARKUP} today.", "We obtained an automobile. It was unsafe.", None]
    pq.write_table(pa.table({"text": texts}), tmp_path / "in.parquet")
    toy.run_job(tmp_path / "in.parquet", tmp_path / "out", shard_rows=2, markup="text")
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
    toy.run_job(tmp_path / "in.parquet", tmp_path / "out", shard_rows=2)
    assert "run's output" in simp("report", tmp_path / "out", "--report", tmp_path / "out/page.html")[2]


@pytest.fixture
def report(simp, browser, tmp_path):
    """Gives the figures and the open page of the run in tmp_path/out."""

    def write():
        code, out, error = simp("report", tmp_path / "out", "--report", tmp_path / "page.html", "--json")
        assert code == 0, error
        page = browser.new_page()
        page.goto((tmp_path / "page.html").as_uri())
        return json.loads(out), page

    return write


def cells(page, table):
    return [row.split("\t") for row in page.locator(f"{table} tr:has(td)").all_inner_texts()]


def bars(page, title):
    texts = page.locator("figure", has_text=title).locator("span").all_inner_texts()
    return {name: int(count) for name, count in zip(texts[::2], texts[1::2], strict=True) if count != "0"}


def test_the_report_names_the_hardest_pages_and_shows_confidence_refusals_and_changes(report, tmp_path):
    easy = "We purchased it. We like it a lot. Wait ten days."
    hard = "The administration obtained comprehensive documentation regarding the premium of every residence."
    night(tmp_path, {"slug": ["easy", "gone", "title"], "text": [easy, "Bye.", "Hello."]}, id_column="slug")
    figures, page = report()
    assert "reused 0 from earlier runs" in page.inner_text("#run")
    assert "sentences_since_last" not in figures
    texts = {"slug": ["easy", "title", "hard"], "text": [easy, "Accessibility.", hard]}
    run = night(tmp_path, texts, id_column="slug")
    figures, page = report()
    assert figures["sentences"] == run.counts.sentences == 5
    assert "3 rows and 5 sentences" in page.inner_text("#run")
    assert cells(page, "#changes") == [["Rows", "1", "1", "1"], ["Different sentences", "2", "0", "2"]]
    pages = cells(page, ".pages")
    assert [(row[0], *row[3:]) for row in pages] == [
        ("hard", "1", "1", "0", "53%", "new"),
        ("easy", "3", "1", "1", "99%", ""),
        ("title", "1", "0", "0", "", "changed"),
    ]
    assert float(pages[0][1]) > float(pages[0][2]) > float(pages[1][1]) > float(pages[1][2])
    assert bars(page, "by confidence") == {"50 to 80%": 1, "99% and over": 1}
    assert bars(page, "a check refused") == figures["checks"] == {"numbers": 1}
    assert "about 0.5 of the 2 rewritten sentences" in page.inner_text("#errors")
    # The number in the explanation of "premium" is no changed fact.
    assert "differs in 0 of 2 rewritten sentences. This does not show" in page.inner_text("#facts")
    page.set_viewport_size({"width": 320, "height": 640})
    assert violations(page) == []
    assert fits_its_width(page)


def test_grades_and_facts_are_taken_on_the_prose_and_not_on_the_markup(report, tmp_path):
    night(tmp_path, ["We purchased an automobile & a van. Wait ten days."], guard=False)
    plain, _ = report()
    page = '<p>We <a href="/x/10">purchased</a> an automobile &amp; a van.</p><p>Wait ten days.</p>'
    night(tmp_path, [page + "<script>internationalisation(2);</script>"], guard=False)
    figures, page = report()
    assert (figures["before"], figures["after"]) == (plain["before"], plain["after"])
    assert bars(page, "differ in a fact") == {"Invents a number": 1, "Loses a number": 1}
    assert page.locator(".output").all_inner_texts() == ["Wait two days.", "We bought a car & a van."]


def test_a_report_on_a_sample_says_so_and_counts_the_whole_run(report, tmp_path, monkeypatch):
    monkeypatch.setattr(run_report, "SENTENCES_READ", 4)
    night(tmp_path, toy.numbered(range(12)), shard_rows=5)
    figures, page = report()
    assert figures["sentences"] == 12
    assert "a sample of 4 evenly spaced rows" in page.inner_text("#sample")
    assert [row[0] for row in cells(page, ".pages")] == ["row 1", "row 4", "row 7", "row 10"]


def test_an_output_of_the_first_release_is_reported_without_a_claim_of_confidence(report, tmp_path):
    shutil.copytree(VERSION_1, tmp_path / "out")
    figures, page = report()
    assert (figures["rows"], figures["sentences"]) == (8, 7)
    assert figures["after"]["fkgl"] < figures["before"]["fkgl"]
    assert "no confidence for 6 rewritten sentences" in page.inner_text("#unjudged")
    assert "does not record which checks" in page.inner_text("main")


@pytest.mark.parametrize("texts", [[None, ""], ["私は書籍を購入した。"]])
def test_a_run_without_prose_or_without_grades_gets_a_report_and_a_page(report, simp, tmp_path, texts):
    night(tmp_path, texts)
    assert "Reading grade" not in report()[1].inner_text("main")
    assert simp("review", tmp_path / "out", "--page", tmp_path / "review.html")[0] == 0


def test_an_old_edit_across_sentences_is_shown_with_them_all():
    edit = {"start": 7, "end": 11, "replacement": " and", "rule": None, "reason": None}
    source, output = "We came. We saw. We left.", "We came and saw. We left."
    old = pa.table({"text": [source], "simplified": [output], "status": ["simplified"], "edits": [[edit]]})
    [result] = table_results(add_sentences(old))
    assert [found[:2] for found in plain_sentences(source, result.sentences)] == [
        ("We came. We saw.", "We came and saw."),
        ("We left.", "We left."),
    ]
