"""One bad row never costs a night, a refused night leaves the last one, and `_SUCCESS` can be trusted."""

import base64
import json
import os
import random
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy

from simp_core import SimpError
from simp_core.corpus.finished import FinishedRun
from simp_core.errors import InputError, JobError
from simp_core.results import Result, Status

TEXTS = toy.numbered(range(12))


@pytest.fixture
def night(tmp_path):
    source = tmp_path / "in.jsonl"
    toy.write_lines(source, [json.dumps({"text": text}) for text in TEXTS])
    toy.run_job(source, tmp_path / "out", 4)
    return source, tmp_path / "out"


def append(source, *lines):
    source.write_bytes(source.read_bytes() + b"".join(line + b"\n" for line in lines))


def published(output):
    return {name: content for name, content in toy.contents(output).items() if "_simp_work" not in name}


def unreadable(output):
    rows = map(json.loads, (output / "_simp_unreadable.jsonl").read_text().splitlines())
    return [(row["line"], base64.b64decode(row["base64"]).strip()) for row in rows]


def test_an_unreadable_row_is_named_and_kept_and_the_rest_is_published(night, caplog):
    source, output = night
    good = source.read_bytes()
    append(source, b'{"text": "Cut sh', b'{"text": "We won."}')
    for _ in range(2):
        summary, _ = toy.run_job(source, output, 4, max_failed=0.1)
        assert (summary.counts.rows, summary.counts.unreadable) == (13, 1)
        assert unreadable(output) == [(13, b'{"text": "Cut sh')]
    assert "in.jsonl, line 13" in caplog.text
    assert FinishedRun(str(output)).counts.rows == 13
    with pytest.raises(InputError, match="1 of 14 rows cannot be read"):
        toy.run_job(source, output, 4)
    source.write_bytes(good)
    toy.run_job(source, output, 4)
    assert not (output / "_simp_unreadable.jsonl").exists()


def test_too_many_unreadable_rows_leave_the_last_output(night):
    source, output = night
    before = toy.contents(output)
    append(source, b"{", b'{"text": "We won."}')
    with pytest.raises(InputError, match=r"1 of 14 rows cannot be read.*--max-failed.*in.jsonl, line 13"):
        toy.run_job(source, output, 4)
    assert toy.contents(output) == before


def test_a_bad_row_that_a_worker_found_is_still_known_after_a_stop(tmp_path):
    texts = pa.array([b"We won.", b"Caf\xe9", b"We lost.", b"It rained."]).view(pa.string())
    pq.write_table(pa.table({"text": texts}), tmp_path / "in")
    toy.run_job(tmp_path / "in", tmp_path / "out", 2, stop_after=1, max_failed=0.25)
    summary, _ = toy.run_job(tmp_path / "in", tmp_path / "out", 2, max_failed=0.25)
    assert (len(summary.written), summary.counts.rows) == (1, 3)
    [(line, content)] = unreadable(tmp_path / "out")
    assert line == 2
    assert b"Caf\xe9" in content


def test_too_many_unsafe_sentences_leave_the_last_output_and_name_the_checks(night):
    class Refusing(toy.Substituter):
        def rewrite(self, sentences):
            self.seen += sentences
            return [Result(sentence, Status.UNSAFE, checks=("numbers",)) for sentence in sentences]

    source, output = night
    before = published(output)
    append(source, b'{"text": "It is 1. It is 2. It is 3. It is 1."}')
    with pytest.raises(JobError, match=r"4 of 16 sentences \(25.0%\) are unsafe.*numbers \(4\)"):
        toy.run_job(source, output, 4, rewriter=Refusing(), max_unsafe=0.2)
    assert published(output) == before
    summary, decoded = toy.run_job(source, output, 4, max_unsafe=0.25)
    assert (decoded, summary.counts.checks, summary.changes.rows.new) == ([], {"numbers": 4}, 1)
    with pytest.raises(JobError, match="--max-unsafe"):
        toy.run_job(source, output, 4, max_unsafe=0.2)


def flip_a_bit(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [os.remove, lambda path: flip_a_bit(path, 60), lambda path: path.write_bytes(path.read_bytes()[:-9])],
    ids=["missing", "bad page", "cut short"],
)
def test_a_damaged_shard_loses_the_mark_of_success_until_it_is_made_again(night, damage):
    source, output = night
    expected = pq.read_table(output)
    damage(min(output.glob("part-*")))
    with pytest.raises(SimpError, match=r"part-00000000.*damaged or missing"):
        FinishedRun(str(output))
    toy.run_job(source, output, 4, stop_after=0)
    assert not (output / "_SUCCESS").exists()
    summary, decoded = toy.run_job(source, output, 4)
    assert (decoded, summary.changes.rows.new) == (TEXTS[:4], 0)
    assert pq.read_table(output).equals(expected)
    assert len(FinishedRun(str(output)).history) == 2


def test_a_flipped_bit_anywhere_in_a_shard_is_noticed(night):
    shard = min(night[1].glob("part-*"))
    good = shard.read_bytes()
    for place in random.Random(0).sample(range(len(good)), 60):
        shard.write_bytes(good)
        flip_a_bit(shard, place)
        with pytest.raises(SimpError, match="damaged"):
            FinishedRun(str(night[1]))


def test_nothing_is_reused_from_a_shard_that_rotted_untouched(night):
    source, output = night
    shard = min(output.glob("part-*"))
    written = shard.stat().st_mtime_ns
    flip_a_bit(shard, 60)
    os.utime(shard, ns=(written, written))
    append(source, b'{"text": "We won."}')
    assert toy.run_job(source, output, 4)[1] == [*TEXTS[:4], "We won."]


@pytest.mark.parametrize("length", [0, 150])
def test_a_cut_off_manifest_is_rebuilt_from_the_footers(night, length):
    source, output = night
    (output / "_manifest.json").write_bytes((output / "_manifest.json").read_bytes()[:length])
    finished = FinishedRun(str(output))
    assert (finished.counts.rows, finished.manifest["model"]) == (12, "toy")
    summary, decoded = toy.run_job(source, output, 4)
    assert (decoded, summary.written) == ([], [])
    assert json.loads((output / "_manifest.json").read_text())["counts"]["rows"] == 12


def test_input_that_parquet_could_not_give_back_is_refused(night):
    source, output = night
    before = published(output)
    deep = '{"a":' * 60 + "[" * 30 + "1" + "]" * 30 + "}" * 60
    toy.write_lines(source, [f'{{"text": "{text}", "meta": {deep}}}' for text in TEXTS])
    with pytest.raises(InputError, match=r"meta|nested"):
        toy.run_job(source, output, 4)
    assert published(output) == before


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("ending", [".txt", ".md"])
def test_a_file_whose_name_is_not_utf8_is_refused_by_that_name(tmp_path, ending):
    (tmp_path / "in").mkdir()
    toy.write_lines(tmp_path / "in" / (os.fsdecode(b"caf\xe9") + ending), TEXTS)
    with pytest.raises(InputError, match=rf"caf.udce9{ending}': its name is not UTF-8"):
        toy.run_job(tmp_path / "in", tmp_path / "out")
