"""What the review page holds, read from its data without a browser."""

import json
import random
import shutil
import tracemalloc
from collections import Counter

import pytest
import toy
from nights import VERSION_1, data_of, night

from simp_core.corpus.finished import FinishedRun
from simp_core.io import storage
from simp_core.languages.registry import get_language
from simp_core.lexicon.terms import NO_TERMS, Terms
from simp_core.pipeline.prose import PlainSentence
from simp_core.results import Edit, Status
from simp_core.review import page as review_page
from simp_core.review.hard_words import commonest_hard_words
from simp_core.review.marks import find_marks
from simp_core.review.ranking import rank
from simp_core.review.sampling import sample_texts

ENGLISH = get_language("en")


@pytest.fixture
def cards(simp, tmp_path):
    def review(*flags):
        code, _, error = simp("review", tmp_path / "out", "--page", tmp_path / "page.html", *flags)
        assert code == 0, error
        return data_of(tmp_path / "page.html")["cards"]

    return review


def sources(cards):
    return [card["source"] for card in cards]


def test_the_least_confident_and_most_repeated_come_first_each_once(cards, tmp_path):
    texts = ["We purchased it.", "We like it.", "We obtained it.", "Wait ten days."]
    night(tmp_path, [*texts, "It is our residence.", "It is  our <b>residence</b>."], shard_rows=2)
    assert [(card["source"], card["times"], card["status"]) for card in cards()] == [
        ("It is our residence.", 2, "simplified"),
        ("We obtained it.", 1, "simplified"),
        ("Wait ten days.", 1, "unsafe"),
        ("We purchased it.", 1, "simplified"),
    ]


def test_the_order_is_that_of_the_expected_errors_however_the_rows_are_sharded(tmp_path):
    doubts = {"purchased": 0.01, "obtained": 0.3, "left a residence for": 0.2}
    pool = {f"Tenant {n} {verb} it.": doubt for n in range(15) for verb, doubt in doubts.items()}
    texts = random.Random(0).choices(list(pool), k=150)
    run = night(tmp_path, texts, shard_rows=17)
    top, queued = rank(run, 20, (), since_last=False)
    times = Counter(texts)
    found = [next(run.texts(ranked.shard, [ranked.row])).source for ranked in top]
    assert queued == len(times)
    assert found == sorted(times, key=lambda text: (-round(times[text] * pool[text], 9), -times[text]))[:20]
    assert [ranked.times for ranked in top] == [times[text] for text in found]


def test_a_card_has_its_neighbours_its_id_and_each_kind_of_edit(cards, tmp_path):
    body = "<p>We purchased it. The <i>premium</i> rose, but we kept an automobile &amp; a van. Call us.</p>"
    night(tmp_path, {"slug": ["cars"], "title": ["We purchased it."], "body": [body]}, id_column="slug")
    card, repeated = cards()
    assert (card["id"], card["column"], card["row"]) == ("cars", "body", 1)
    assert (card["before"], card["after"], card["tail"]) == ("We bought it.", "Call us.", " & a van.")
    assert [(mark["kind"], mark["term"], mark["confidence"]) for mark in card["marks"]] == [
        ("explanation", "premium", 0.95),
        ("split", None, 0.6),
        ("replacement", "automobile", 0.9),
    ]
    assert sorted(repeated["columns"]) == ["body", "title"]
    assert (repeated["marks"][0]["rule"], repeated["marks"][0]["term"]) == ("purchase -> buy", "purchased")


def test_a_sentence_is_shown_where_it_has_the_most_edits(cards, tmp_path):
    night(tmp_path, ["Pay the premium. We purchased the premium.", "We purchased the premium."])
    card = cards()[0]
    assert (card["row"], card["times"], len(card["marks"])) == (2, 2, 2)


def test_the_glossarys_edits_in_a_sentence_that_was_passed_through_are_marked_alone():
    source, output = "Ask the physician today.", "Ask the doctor today."
    sentence = PlainSentence(source, output, (Edit(0, len(source), output, reason=Status.UNSAFE),))
    [mark], tail = find_marks(sentence, ENGLISH)
    assert (mark.kept, mark.removed, mark.added, tail) == ("Ask the ", "physician", "doctor", " today.")


def test_an_edit_that_was_cut_to_flag_a_hard_word_is_one_mark():
    flag = Status.HARD_WORDS
    edits = (
        Edit(0, 3, "Ask", reason=flag),
        Edit(4, 13, "a ", "physician -> a medic"),
        Edit(13, 13, "medic", reason=flag),
    )
    [mark], _ = find_marks(PlainSentence("Ask physician.", "Ask a medic.", edits), ENGLISH)
    assert (mark.removed, mark.added, mark.rule) == ("physician", "a medic", "physician -> a medic")


def test_since_last_shows_only_what_is_new_or_changed(cards, tmp_path):
    old = ["We purchased it. They obtained it.", "It is our residence."]
    night(tmp_path, old)
    assert len(cards("--since-last")) == 3
    night(tmp_path, ["We purchased it. You obtained it.", old[1]])
    assert sources(cards("--since-last")) == ["You obtained it."]
    assert len(cards()) == 3


def test_a_sentence_that_was_approved_after_the_run_is_not_asked_again(cards, tmp_path):
    approved = tmp_path / "ours.tsv"
    approved.write_text("source\tapproved\nWe purchased it.\tWe got it.\n")
    night(tmp_path, ["We purchased it.", "We obtained it."], approved=approved)
    assert sources(cards()) == ["We obtained it."]
    approved.write_text(approved.read_text() + "We  obtained it.\tWe have it.\n")
    assert cards() == []
    assert data_of(tmp_path / "page.html")["approvedName"] == "ours.csv"


def test_an_answer_that_did_not_fit_its_markup_stays_in_the_queue(cards, tmp_path):
    approved = tmp_path / "approved.csv"
    approved.write_text("source,approved\nRun `stop` now.,Run `go` now.\n")
    night(tmp_path, ["<p>Run <code>stop</code> now.</p>"], approved=approved)
    assert [(card["source"], card["status"]) for card in cards()] == [("Run `stop` now.", "unsafe")]


def test_the_page_warns_when_the_approved_file_is_gone(cards, tmp_path):
    approved = tmp_path / "approved.csv"
    approved.write_text("source,approved\nYes.,Yes.\n")
    night(tmp_path, ["We obtained it."], approved=approved)
    approved.unlink()
    assert len(cards()) == 1
    assert f"{approved} was not found" in (tmp_path / "page.html").read_text()


def test_a_large_run_gives_the_top_of_its_queue_and_says_how_many_are_left(simp, tmp_path, monkeypatch):
    monkeypatch.setattr(review_page, "MOST_SENTENCES", 3)
    endless = "We obtained " + "very " * 700 + "little."
    night(
        tmp_path, [*(f"Tenant {n} purchased it." for n in range(8)), endless, "We obtained it."], shard_rows=4
    )
    figures = json.loads(simp("review", tmp_path / "out", "--page", tmp_path / "page.html", "--json")[1])
    assert (figures["queue"], figures["shown"], figures["left"]) == (10, 3, 7)
    assert sources(data_of(tmp_path / "page.html")["cards"])[:2] == [
        "We obtained it.",
        "Tenant 0 purchased it.",
    ]
    assert "The first 3 of 10 sentences to review; 7 are left." in (tmp_path / "page.html").read_text()


@pytest.mark.thorough
def test_ranking_ten_times_the_sentences_takes_no_more_memory(tmp_path):
    peaks = []
    for size in (1000, 10_000):
        (folder := tmp_path / str(size)).mkdir()
        run = night(folder, [f"Tenant {n} purchased it." for n in range(size)], shard_rows=500, guard=False)
        tracemalloc.start()
        assert rank(run, 100, (), since_last=False)[1] == size
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_hard_words_are_those_that_nothing_replaced_explained_or_keeps(tmp_path):
    texts = [
        "The deductible is an automobile. Deductibles vary in Albuquerque.",
        "<p title='ubiquitous'>Ask for <code>a_thrombosis</code>, an arbitration or a copayment.</p>",
    ]
    run = night(tmp_path, texts)
    found = commonest_hard_words(run, ENGLISH, Terms(["copayment"]))
    assert [(word.word, word.times) for word in found] == [("deductible", 2), ("arbitration", 1)]
    assert found[0].example == ("The ", "deductible", " is an automobile.")


@pytest.mark.thorough
def test_hard_japanese_words_are_those_outside_the_core_vocabulary(tmp_path):
    run = night(tmp_path, ["私は書籍と扶養の本を購入した。"])
    assert [word.word for word in commonest_hard_words(run, get_language("ja"), NO_TERMS)] == ["扶養"]


def test_a_sample_is_evenly_spaced(tmp_path):
    run = night(tmp_path, [f"Tenant {n} left." for n in range(20)], shard_rows=3)
    assert [text.number for text in sample_texts(run, 4)] == [1, 6, 11, 16]
    assert len(list(sample_texts(run, 20))) == 20


def test_an_output_of_the_first_release_is_reviewed_without_confidences(cards, tmp_path):
    shutil.copytree(VERSION_1, tmp_path / "out")
    found = cards("--since-last")
    assert [card["status"] for card in found] == ["simplified"] * 6 + ["unsafe"]
    assert {card["confidence"] for card in found} == {None}
    assert all(card["marks"] for card in found[:6])


def test_a_run_and_its_page_may_be_on_s3(bucket, tmp_path):
    for file in VERSION_1.iterdir():
        storage.write_bytes(f"{bucket}/out/{file.name}", file.read_bytes())
    assert review_page.write_review_page(f"{bucket}/page.html", FinishedRun(f"{bucket}/out"))["queue"] == 7
    assert b"7 sentences to review" in storage.read_bytes(f"{bucket}/page.html")


def test_the_page_never_replaces_a_file_of_the_run(simp, tmp_path):
    approved = tmp_path / "approved.csv"
    approved.write_text("source,approved\nYes.,Yes.\n")
    night(tmp_path, ["We obtained it."], approved=approved)
    roles = {"approved.csv": "--approved file", "in.jsonl": "input", "out/page.html": "output"}
    for name, role in roles.items():
        assert f"into the run's {role}" in simp("review", tmp_path / "out", "--page", tmp_path / name)[2]
    assert "not an output" in simp("review", tmp_path / "else", "--page", tmp_path / "page.html")[2]


@pytest.mark.parametrize(("command", "flag"), [("review", "--page"), ("report", "--report")])
def test_a_page_never_replaces_one_of_the_site_that_was_simplified(simp, tmp_path, command, flag):
    (tmp_path / "site").mkdir()
    page = toy.write_lines(tmp_path / "site/index.html", ["<p>We purchased it.</p>"])
    toy.run_job(tmp_path / "site", tmp_path / "out")
    before = toy.contents(tmp_path / "site")
    assert simp(command, tmp_path / "out", flag, page)[0] == 2
    assert toy.contents(tmp_path / "site") == before
    (tmp_path / "pages").mkdir()
    assert "is a folder" in simp(command, tmp_path / "out", flag, tmp_path / "pages")[2]
