"""The layout of an output, its history, and reading it back."""

import io
import json
import textwrap

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy

from simp_core import SimpError
from simp_core.corpus import exchange, manifest
from simp_core.corpus.counts import Changes, Tally
from simp_core.corpus.finished import FinishedRun
from simp_core.io import storage
from simp_core.pipeline.texts import simplify_texts
from simp_core.results import Result, Status

PAGES = {"a": "We purchased it. We won.", "b": "It rained.", "c": "They left. We won.", "d": None}


def run(folder, pages, **request):
    storage.write_table(f"{folder}/in", pa.table({"Slug": list(pages), "text": list(pages.values())}))
    return toy.run_job(f"{folder}/in", f"{folder}/out", 2, **request)[0]


def texts(folder):
    finished = FinishedRun(f"{folder}/out")
    return [text for shard in finished.shards for text in finished.texts(shard)]


def test_rows_come_back_as_the_results_that_python_gives(tmp_path):
    pages = PAGES | {"e": "This is unsafe.\n\nWe obtained\nan automobile."}
    run(tmp_path, pages, id_column="slug")
    found, expected = texts(tmp_path), simplify_texts(toy.Substituter().rewrite, list(pages.values()))[0]
    assert [(text.number, text.id, text.source) for text in found] == [
        (number, *page) for number, page in enumerate(pages.items(), 1)
    ]
    assert [(t.result, t.result.sentences) for t in found] == [(r, r.sentences) for r in expected]
    finished = FinishedRun(f"{tmp_path}/out")
    assert [text.id for text in finished.texts(finished.shards[1], [1])] == ["d"]
    assert finished.input_columns == ["Slug", "text"]


def test_several_columns_get_their_own_results_and_share_their_sentences(tmp_path, simp, monkeypatch):
    monkeypatch.setattr("simp_core.cluster.simplify.RayScheduler", lambda *_, **__: toy.InProcess())
    source = toy.write_lines(
        tmp_path / "in.csv", ["title,body", "We remit.,We remit. We won.", ",They remit."]
    )
    glossary = toy.write_lines(tmp_path / "g.csv", ["remit,pay"])
    command = ["simplify", source, tmp_path / "out", "--model", "copy", "--glossary", glossary, "--json"]
    summary = json.loads(simp(*command, "--column", "title", "--column", "Body")[1])
    assert [summary[key] for key in ("rows", "sentences", "decoded")] == [2, 4, 3]
    table = pq.read_table(tmp_path / "out")
    assert table["simplified_body"].to_pylist() == ["We pay. We won.", "They pay."]
    assert table["simplify_status_title"].to_pylist() == ["simplified", "empty"]
    assert [(text.number, text.column) for text in texts(tmp_path)] == [
        (number, column) for number in (1, 2) for column in ("title", "body")
    ]
    assert json.loads(simp(*command, "--column", "body")[1])["decoded"] == 0
    assert pq.read_table(tmp_path / "out")["simplified"].to_pylist() == ["We pay. We won.", "They pay."]


def test_ids_may_be_times_that_python_cannot_hold(tmp_path):
    def night(seconds):
        ids = pa.array(seconds, pa.timestamp("s"))
        pq.write_table(pa.table({"at": ids, "text": ["We won."] * len(ids)}), tmp_path / "in")
        return toy.run_job(tmp_path / "in", tmp_path / "out", id_column="at")[0].changes.rows

    night([0, 86_400])
    assert night([0, 86_400, 253_402_300_800]) == Tally(new=1)
    assert [text.id[:11] for text in texts(tmp_path)] == ["1970-01-01 ", "1970-01-02 ", "10000-01-01"]


def test_an_id_column_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(SimpError, match="no column 'id'; choose one of Slug, text with --id-column"):
        run(tmp_path, PAGES, id_column="id")


def test_documents_are_simplified_by_their_own_markup_and_known_by_their_paths(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.html").write_text("<p>We <b>purchased</b> it.</p><pre>We purchased it.</pre>")
    (tmp_path / "in/b.md").write_text("We *purchased* it.\n\n    We purchased it.\n")
    assert toy.run_job(tmp_path / "in", tmp_path / "out")[1] == ["We purchased it."]
    assert [(text.id, text.markup, text.result.text) for text in texts(tmp_path)] == [
        ("a.html", "html", "<p>We <b>bought</b> it.</p><pre>We purchased it.</pre>"),
        ("b.md", "markdown", "We *bought* it.\n\n    We purchased it.\n"),
    ]


def test_a_run_over_wrapped_lines_says_how_to_read_them(tmp_path, caplog):
    paragraph = " ".join(source for source, _ in toy.PAIRS[:40])
    toy.run_job(toy.write_lines(tmp_path / "a.txt", toy.SENTENCES), tmp_path / "a")
    assert "wrapped" not in caplog.text
    toy.run_job(toy.write_lines(tmp_path / "b.txt", textwrap.wrap(paragraph, 72)), tmp_path / "b")
    assert "b.txt: its lines look hard-wrapped" in caplog.text


def test_a_pandas_index_survives(tmp_path):
    frame = pd.DataFrame({"text": toy.numbered(range(3))}, index=pd.Index(["x", "y", "z"], name="slug"))
    frame.to_parquet(tmp_path / "in.parquet")
    toy.run_job(tmp_path / "in.parquet", tmp_path / "out", 2)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out")[["text"]], frame)


NEXT = {"e": "It snowed. We won.", "c": "They left. We lost.", "a": PAGES["a"], "d": None}


def test_a_night_says_which_rows_and_sentences_are_new_changed_and_gone(folder, monkeypatch):
    monkeypatch.setattr(exchange, "ROWS_PER_PART", 4)
    assert run(folder, PAGES, id_column="Slug").changes == Changes(Tally(4), Tally(5), first=True)
    assert {text.change for text in texts(folder)} == {"new"}
    assert run(folder, NEXT, id_column="Slug").changes == Changes(Tally(1, 1, 1), Tally(2, 0, 1))
    assert [(text.id, text.change, text.fresh) for text in texts(folder)] == [
        ("e", "new", {0}),
        ("c", "changed", {1}),
        ("a", None, set()),
        ("d", None, set()),
    ]


def test_without_ids_a_row_is_known_by_its_text_and_changes_with_its_output(tmp_path):
    class Idle(toy.Substituter):
        def rewrite(self, sentences):
            return [Result(sentence, Status.UNCHANGED) for sentence in sentences]

    run(tmp_path, PAGES)
    assert run(tmp_path, NEXT, level="light", rewriter=Idle()).changes == Changes(
        Tally(2, 1, 2), Tally(2, 1, 1)
    )
    assert (texts(tmp_path)[2].change, texts(tmp_path)[2].fresh) == ("changed", {0})


def test_every_run_adds_to_a_short_history_and_leaves_only_its_own_marks(tmp_path, monkeypatch):
    monkeypatch.setattr(manifest, "NIGHTS_KEPT", 3)
    for pages in (PAGES, PAGES, NEXT):
        run(tmp_path, pages)
    assert (tmp_path / "out/_simp_changes").exists()
    toy.run_job(tmp_path / "in", tmp_path / "out", 2)
    history = FinishedRun(f"{tmp_path}/out").history
    assert [(night.decoded, night.changes.rows.new) for night in history] == [(0, 0), (2, 2), (0, 0)]
    assert not any(text.fresh or text.change for text in texts(tmp_path))
    assert not (tmp_path / "out/_simp_changes").exists()


def test_a_folder_that_is_not_a_finished_output_is_refused(tmp_path):
    with pytest.raises(SimpError, match="is not an output"):
        FinishedRun(str(tmp_path))
    run(tmp_path, PAGES, stop_after=1)
    with pytest.raises(SimpError, match="is not finished"):
        FinishedRun(f"{tmp_path}/out")


def test_standard_input_with_markup_is_one_document(tmp_path, simp, monkeypatch):
    page = "We remit.\r\n\r\n```\r\nWe remit.\r\n```"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(page.encode())))
    glossary = toy.write_lines(tmp_path / "g.csv", ["remit,pay"])
    _, out, _ = simp("text", "--model", "copy", "--glossary", glossary, "--markup", "markdown")
    assert out == page.replace("remit", "pay", 1)
