"""What a run does with the output of the night before."""

import itertools
import json
import random
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy

from simp_core import SimpError
from simp_core.corpus import exchange, isolation
from simp_core.corpus.finished import FinishedRun
from simp_core.corpus.job import Job, Request
from simp_core.errors import JobError
from simp_core.io import storage
from simp_core.io.storage import local

TEXTS = toy.numbered(range(400))


def export(folder, texts, files=1, name="part"):
    """Replaces a corpus."""
    for file in storage.list_files(str(folder)) if storage.is_folder(str(folder)) else ():
        storage.delete(file.path)
    for index in range(files):
        part = texts[index * len(texts) // files : (index + 1) * len(texts) // files]
        storage.write_table(f"{folder}/{name}-{index:03}", pa.table({"text": pa.array(part, pa.string())}))


def assert_whole(output, texts):
    table = storage.read_table(str(output))
    assert table["text"].to_pylist() == texts
    expected = [text and toy.Substituter().rewrite([text])[0].text for text in texts]
    assert table["simplified"].to_pylist() == expected
    marks = FinishedRun(str(output)).manifest["marks"]
    others = {name for name in toy.contents(output) if not name.startswith("part-")}
    assert others == {"_SUCCESS", "_manifest.json", *marks}


@pytest.fixture
def night(tmp_path):
    """The input and the whole output of a first night."""
    export(tmp_path / "in", TEXTS[:40], files=4)
    toy.run_job(tmp_path / "in", tmp_path / "out", 10)
    return tmp_path / "in", tmp_path / "out"


def test_with_nothing_changed_nothing_is_scheduled_or_read_and_only_the_manifest_is_written(
    night, monkeypatch
):
    before = storage.list_files(str(night[1]))
    monkeypatch.setattr("simp_core.corpus.job.open_corpus", None)
    summary = Job(Request(*map(str, night), shard_rows=10)).run(toy.decoder(), SimpleNamespace(map=None))
    assert (summary.counts.rows, summary.counts.sentences, summary.counts.decoded) == (40, 40, 0)
    assert {file.name for file in set(storage.list_files(str(night[1]))) ^ set(before)} == {"_manifest.json"}


def test_only_changed_and_inserted_rows_are_decoded(folder):
    export(f"{folder}/in", TEXTS)
    toy.run_job(f"{folder}/in", f"{folder}/out", 50)
    top, changed = toy.numbered([1000, 1001])
    texts = [top, *TEXTS[:120], changed, *TEXTS[121:300], *TEXTS[302:]]
    export(f"{folder}/in", texts)
    summary, decoded = toy.run_job(f"{folder}/in", f"{folder}/out", 50)
    assert decoded == [top, changed]
    assert (summary.counts.sentences, summary.counts.decoded) == (399, 2)
    assert_whole(f"{folder}/out", texts)


@pytest.mark.parametrize("seed", range(3))
def test_a_shuffled_and_repartitioned_export_gives_a_fresh_runs_output_without_decoding(
    tmp_path, monkeypatch, seed
):
    monkeypatch.setattr(exchange, "ROWS_PER_PART", 40)
    generator = random.Random(seed)
    texts = [*TEXTS[:150], *generator.choices([None, "", " ", *TEXTS[:5]], k=50)]
    export(tmp_path / "in", texts, files=3)
    toy.run_job(tmp_path / "in", tmp_path / "out", 17)
    generator.shuffle(texts)
    export(tmp_path / "in", texts, files=generator.randint(1, 20), name="renamed")
    assert toy.run_job(tmp_path / "in", tmp_path / "out", generator.randint(5, 90))[1] == []
    toy.run_job(tmp_path / "in", tmp_path / "fresh")
    assert pq.read_table(tmp_path / "out").equals(pq.read_table(tmp_path / "fresh"))


def test_a_sentence_that_is_repeated_in_a_shard_is_decoded_once(tmp_path):
    export(tmp_path / "in", [TEXTS[0], f"{TEXTS[1]} {TEXTS[0]}", TEXTS[1]])
    assert toy.run_job(tmp_path / "in", tmp_path / "out")[1] == TEXTS[:2]


def test_a_dry_run_writes_nothing_and_foretells_the_run(night, simp, toy_model):
    source, output = night
    export(source, TEXTS[5:47])
    before = toy.contents(output)
    foretold = Job(Request(str(source), str(output), shard_rows=10)).preview(toy.decoder())
    code, out, error = simp("simplify", source, output, "--dry-run", "--json", "--model", toy_model)
    assert (code, json.loads(out)["decoded"], error.count("would retire part-")) == (0, 42, 4)
    assert toy.contents(output) == before
    done, decoded = toy.run_job(source, output, 10)
    assert foretold.counts.decoded == len(decoded) == 7
    assert (foretold.written, foretold.retired) == (done.written, done.retired)


@pytest.mark.parametrize(
    ("rows", "files", "message"), [(19, 1, "has 19 rows, and had 40"), (0, 1, "no rows"), (0, 0, "no files")]
)
def test_an_input_that_lost_most_rows_is_refused_unless_that_is_meant(night, rows, files, message):
    source, output = night
    export(source, TEXTS[:rows], files)
    before = toy.contents(output)
    with pytest.raises(SimpError, match=f"{message}.*--allow-shrink"):
        toy.run_job(source, output)
    assert toy.contents(output) == before
    toy.run_job(source, output, allow_shrink=True)
    assert_whole(output, TEXTS[:rows])


class Failing(toy.Substituter):
    def __init__(self, bad, error=ValueError):
        super().__init__()
        self.bad, self.error, self.calls = set(bad), error, 0

    def rewrite(self, sentences):
        self.calls += 1
        if self.bad & set(sentences):
            raise self.error("a bad sentence")
        return super().rewrite(sentences)


def test_a_row_that_fails_is_passed_through_and_tried_again_the_next_night(tmp_path, caplog):
    source, output = tmp_path / "in", tmp_path / "out"
    export(source, TEXTS[:100])
    summary, _ = toy.run_job(source, output, 30, rewriter=Failing([TEXTS[41]]))
    assert summary.counts.statuses == {"failed": 1, "simplified": 99}
    row = pq.read_table(output).to_pylist()[41]
    assert (row["simplified"], row["simplify_status"]) == (TEXTS[41], "failed")
    assert "a bad sentence" in caplog.text
    assert toy.run_job(source, output, 30)[1] == [TEXTS[41]]
    assert_whole(output, TEXTS[:100])


def test_too_many_failed_rows_leave_the_good_output_alone(night):
    source, output = night
    export(source, TEXTS[:60])
    before = toy.contents(output)
    with pytest.raises(SimpError, match=r"2 of 60 rows failed.*a bad sentence"):
        toy.run_job(source, output, 10, rewriter=Failing(TEXTS[50:52]))
    assert before.items() <= toy.contents(output).items()
    assert pq.read_table(output).num_rows == 40
    assert len(list(output.rglob("*.parquet"))) == 4
    assert toy.run_job(source, output, 10)[1] == TEXTS[50:52]
    assert_whole(output, TEXTS[:60])


def test_the_search_for_a_failing_sentence_is_bounded_when_every_call_fails(tmp_path):
    sentences = toy.numbered(range(4096))
    rewriter = Failing(sentences)
    results = isolation.Isolator(str(tmp_path / "journal"), "a shard").rewrite(rewriter, sentences)
    assert {result.status for result in results} == {"failed"}
    assert rewriter.calls <= 60


def test_many_scattered_bad_sentences_take_no_good_one_with_them(tmp_path):
    results = isolation.Isolator(str(tmp_path / "journal"), "a shard").rewrite(Failing(TEXTS[::5]), TEXTS)
    assert [place for place, result in enumerate(results) if result.status == "failed"] == [*range(0, 400, 5)]


def test_an_outage_stops_the_attempt_and_is_blamed_on_no_sentence(night):
    source, output = night
    export(source, TEXTS[:60])
    rewriter = Failing(TEXTS[50:], JobError)
    with pytest.raises(JobError, match=r"^a bad sentence$"):
        toy.run_job(source, output, 10, rewriter=rewriter, max_failed=1)
    assert rewriter.seen == TEXTS[40:50]
    assert toy.run_job(source, output, 10)[1] == TEXTS[50:60]


class Death(BaseException):
    pass


def decode_through_deaths(journal, rewriter):
    for deaths in itertools.count():
        try:
            return isolation.Isolator(str(journal), "a shard").rewrite(rewriter, TEXTS), deaths
        except Death:
            continue
    return None


def test_only_the_sentences_that_kill_the_process_are_given_up(tmp_path):
    results, deaths = decode_through_deaths(tmp_path / "journal", Failing([TEXTS[3], TEXTS[333]], Death))
    assert [place for place, result in enumerate(results) if result.status != "simplified"] == [3, 333]
    assert deaths == 7


def test_a_shard_that_keeps_killing_its_process_ends_the_run(tmp_path):
    with pytest.raises(SimpError, match="a shard: its actor died 25 times"):
        decode_through_deaths(tmp_path / "journal", Failing(TEXTS, Death))


@pytest.mark.parametrize(
    "damage",
    [lambda good: b"", lambda good: good[:-20], lambda good: b"PAR1" + bytes(40) + good[44:]],
    ids=["empty", "cut short", "bad page"],
)
def test_an_unreadable_file_is_named_and_the_last_output_stays_whole(night, damage):
    source, output = night
    good = (source / "part-001").read_bytes()
    (source / "part-001").write_bytes(damage(good))
    with pytest.raises(SimpError, match=r"part-001: cannot be read(?s:.*)other 30 rows are written"):
        toy.run_job(source, output, 15)
    assert pq.read_table(output)["text"].to_pylist() == TEXTS[:40]
    assert (output / "_SUCCESS").exists()
    (source / "part-001").write_bytes(good)
    assert toy.run_job(source, output, 15)[1] == []
    assert_whole(output, TEXTS[:40])


def test_a_file_that_changes_during_the_run_is_not_mixed_in(night):
    source, output = night

    class Rewriting(toy.Substituter):
        def rewrite(self, sentences):
            storage.write_table(f"{source}/part-003", pa.table({"text": TEXTS[100:110]}))
            return super().rewrite(sentences)

    with pytest.raises(SimpError, match="part-003: changed during the run"):
        toy.run_job(source, output, 10, level="light", rewriter=Rewriting())


def test_other_peoples_markers_are_never_deleted(night):
    source, output = night
    (output / "_notes.txt").write_text("mine")
    export(source, TEXTS[:30])
    toy.run_job(source, output)
    assert (output / "_notes.txt").read_text() == "mine"


def test_after_a_crash_at_any_write_success_means_whole_and_the_same_command_resumes(tmp_path, monkeypatch):
    writes_left = -1

    def dying(operation):
        def call(*arguments):
            nonlocal writes_left
            if writes_left == 0 and not arguments[0].endswith("_lease.json"):
                raise Death
            writes_left -= bool(writes_left)
            return operation(*arguments)

        return call

    for name in ("write", "move", "delete"):
        monkeypatch.setattr(local, name, dying(getattr(local, name)))
    old, new = TEXTS[:6], TEXTS[2:9]
    for moment in itertools.count():
        source, output = tmp_path / f"in{moment}", tmp_path / f"out{moment}"
        export(source, old)
        toy.run_job(source, output, 3)
        export(source, new)
        writes_left = moment
        try:
            toy.run_job(source, output, 3)
            break
        except Death:
            writes_left = -1
        if (output / "_SUCCESS").exists():
            assert pq.read_table(output)["text"].to_pylist() in (old, new)
        assert set(toy.run_job(source, output, 3)[1]) <= set(new) - set(old)
        assert_whole(output, new)
        tallies = [night.changes.rows for night in FinishedRun(str(output)).history[1:]]
        assert [(tally.new, tally.gone) for tally in tallies] in ([(3, 2)], [(3, 2), (0, 0)])
    assert moment > 20
