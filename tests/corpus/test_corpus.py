import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy

from simp_core import SimpError
from simp_core.corpus.cursor import Cursor
from simp_core.corpus.inputs import open_corpus
from simp_core.corpus.job import Job, Request
from simp_core.corpus.plan import plan_shards
from simp_core.corpus.readers import reader_for
from simp_core.corpus.tasks import in_threads
from simp_core.io import storage

TEXTS = [source for source, _ in toy.PAIRS[:20]]
SIMPLE = [target for _, target in toy.PAIRS[:20]]


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, row_group_size=3)
    return path


@pytest.fixture
def corpus(tmp_path):
    write(tmp_path / "in/b.parquet", id=range(7, 20), text=TEXTS[7:])
    write(tmp_path / "in/a 1.parquet", id=range(7), text=TEXTS[:7])
    (tmp_path / "in/_SUCCESS").touch()
    return tmp_path / "in"


@pytest.mark.parametrize("shard_rows", [None, 1, 4, 7, 100])
def test_every_row_comes_out_once_and_in_order(corpus, tmp_path, shard_rows):
    toy.run_job(corpus, tmp_path / "out", shard_rows)
    table = pq.read_table(tmp_path / "out")
    assert table.column_names == [
        *("id", "text", "simplified", "simplify_status", "simplify_edits"),
        *("simplify_confidence", "simplify_sentences"),
    ]
    assert table.select(["id", "text", "simplified"]).to_pydict() == {
        "id": [*range(20)],
        "text": TEXTS,
        "simplified": SIMPLE,
    }
    edit = {"start": 11, "end": 20, "replacement": "bought", "rule": "purchased -> bought", "reason": None}
    assert table["simplify_edits"][6].as_py() == [edit]
    manifest = json.loads((tmp_path / "out/_manifest.json").read_text())
    assert [manifest["counts"][key] for key in ("rows", "sentences", "decoded")] == [20, 20, 20]
    assert manifest["counts"]["statuses"] == {"simplified": 20}
    assert set(manifest["fingerprints"]) == {"input", "schema", "model", "settings"}


def test_files_that_differ_get_one_schema_with_their_hive_keys(tmp_path):
    write(
        tmp_path / "in/day=1/zip=007/part",
        text=pa.array(["We purchased it."]).dictionary_encode(),
        n=pa.array([1], "int8"),
    )
    write(
        tmp_path / "in/day=2/zip=a%20b/part",
        text=pa.array(["We won."], pa.large_string()),
        n=[300],
        tags=[["x"]],
    )
    write(tmp_path / "in/day=3/part", text=[None])
    write(tmp_path / "in/day=4/part", text=pa.array([], pa.string()))
    toy.run_job(tmp_path / "in", tmp_path / "out", shard_rows=1)
    assert len({pq.read_schema(path) for path in (tmp_path / "out").glob("part-*")}) == 1
    dropped = ["text", "simplify_edits", "simplify_confidence", "simplify_sentences"]
    assert pq.read_table(tmp_path / "out").drop_columns(dropped).to_pydict() == {
        "n": [1, 300, None],
        "tags": [None, ["x"], None],
        "day": [1, 2, 3],
        "zip": ["007", "a b", None],
        "simplified": ["We bought it.", "We won.", None],
        "simplify_status": ["simplified", "unchanged", "empty"],
    }


def test_a_stopped_run_has_no_success_marker_and_resumes(corpus, tmp_path):
    output = tmp_path / "out"
    toy.run_job(corpus, output, 4, stop_after=2)
    assert not (output / "_SUCCESS").exists()
    summary, decoded = toy.run_job(corpus, output, 4)
    assert sorted(decoded) == sorted(TEXTS[8:])
    assert (summary.counts.sentences, summary.counts.decoded) == (20, 12)
    assert (output / "_SUCCESS").exists()
    assert pq.read_table(output)["simplified"].to_pylist() == SIMPLE


def test_a_damaged_shard_is_written_again(corpus, tmp_path):
    toy.run_job(corpus, tmp_path / "out", 4)
    min((tmp_path / "out").glob("part-*")).write_bytes(b"PAR1")
    assert sorted(toy.run_job(corpus, tmp_path / "out", 4)[1]) == sorted(TEXTS[:4])


def test_other_settings_or_input_replace_the_old_shards(corpus, tmp_path):
    output = tmp_path / "out"
    toy.run_job(corpus, output, 4)
    toy.run_job(corpus, output, 4, stop_after=1, level="light")
    assert pq.read_table(output)["simplified"].to_pylist() == SIMPLE
    assert sorted(toy.run_job(corpus, output, 4, level="strong")[1]) == sorted(TEXTS)
    assert pq.read_table(output)["simplified"].to_pylist() == SIMPLE
    write(corpus / "b.parquet", id=[7] * 3, text=["We obtained it."] * 3)
    toy.run_job(corpus, output, 4, level="strong")
    assert pq.read_table(output)["simplified"].to_pylist() == [*SIMPLE[:7], *["We got it."] * 3]


def test_a_scheduler_that_loses_a_shard_cannot_finish_the_run(corpus, tmp_path):
    class Losing(toy.InProcess):
        def simplify(self, decoder, work, tasks):
            return super().simplify(decoder, work, tasks[:2])

    with pytest.raises(SimpError, match="8 of 20 rows"):
        Job(Request(str(corpus), str(tmp_path / "out"), shard_rows=4)).run(toy.decoder(), Losing())
    assert not (tmp_path / "out/_SUCCESS").exists()


def test_nested_and_categorical_columns_come_through(tmp_path):
    for name, meta in [("a", {"x": 1}), ("b", {"y": ["z"], "x": 2.5})]:
        kinds = pa.array([f"{name}{i}" for i in range(100)]).dictionary_encode()
        write(
            tmp_path / f"in/{name}",
            Text=pa.array(["We obtained it."] * 100, pa.string_view() if name == "a" else pa.string()),
            meta=[meta] * 100,
            kind=kinds.cast(pa.dictionary(pa.int8(), pa.string())),
        )
    toy.run_job(tmp_path / "in", tmp_path / "out")
    rows = pq.read_table(tmp_path / "out").select(["Text", "meta", "kind", "simplified"]).to_pylist()
    assert [*rows[0].values()] == ["We obtained it.", {"x": 1, "y": None}, "a0", "We got it."]
    assert [*rows[-1].values()] == ["We obtained it.", {"x": 2.5, "y": ["z"]}, "b99", "We got it."]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.pq", ["a.pq"]),
        ("**/*.pq", ["[x]/e.pq", "a.pq", "day=1/b.pq", "day=2/deep/c.pq"]),
        ("day=*", ["day=1/b.pq", "day=2/d.other", "day=2/deep/c.pq"]),
        ("day=[2-9]/*.other", ["day=2/d.other"]),
        ("[x]/*", ["[x]/e.pq"]),
    ],
)
def test_a_glob_selects_files_and_folders(folder, pattern, expected):
    for name in ["a.pq", "day=1/b.pq", "day=2/deep/c.pq", "day=2/d.other", "[x]/e.pq", "_tmp/f.pq", ".g.pq"]:
        storage.write_table(f"{folder}/my files/{name}", pa.table({"text": [name]}))
    toy.run_job(f"{folder}/my files/{pattern}", f"{folder}/out")
    table = storage.read_table(f"{folder}/out")
    assert table["text"].to_pylist() == expected
    assert ("day" in table.column_names) == ("day" in expected[-1])


def test_an_output_may_lie_beside_a_glob_that_does_not_match_it(corpus):
    toy.run_job(corpus / "*.parquet", corpus / "out")
    assert pq.read_table(corpus / "out").num_rows == 20
    with pytest.raises(SimpError, match="overlaps"):
        toy.run_job(corpus / "**/*.parquet", corpus / "out")


def test_over_a_thousand_tiny_objects_are_all_listed_and_share_shards(bucket):
    texts = [f"{number:080}" for number in range(1100)]
    in_threads(lambda i: storage.write_bytes(f"{bucket}/in/{i:04}.txt", texts[i].encode()), range(1100))
    summary, _ = toy.run_job(f"{bucket}/in", f"{bucket}/out")
    assert storage.read_table(f"{bucket}/out")["text"].to_pylist() == texts
    assert len(summary.written) == 2


def test_shards_follow_the_amount_of_text_in_each_file(tmp_path):
    write(tmp_path / "in/long", text=[f"{i} " + "1234 " * 8000 for i in range(16)])
    pq.write_table(pa.table({"text": [f"{i:080}" for i in range(3000)]}), tmp_path / "in/short")
    toy.run_job(tmp_path / "in", tmp_path / "out")
    sizes = [pq.read_table(path)["text"].nbytes for path in sorted((tmp_path / "out").glob("part-*"))]
    assert all(50_000 < size < 100_000 for size in sizes[:-1])


@pytest.mark.parametrize("name", ["one row group.parquet", "stream.txt.gz"])
def test_a_worker_passes_through_a_file_without_seek_points_once(tmp_path, monkeypatch, name):
    texts = toy.numbered(range(9000))
    if name.endswith(".gz"):
        (tmp_path / name).write_bytes(gzip.compress("\n".join(texts).encode()))
    else:
        pq.write_table(pa.table({"text": texts}), tmp_path / name)
    corpus = open_corpus(storage.list_files(str(tmp_path / name)), "text", None, in_threads)
    reader, sizes = reader_for(name), []
    batches = reader.batches
    monkeypatch.setattr(reader, "batches", lambda *a: (sizes.append(len(b[1])) or b for b in batches(*a)))
    shards, cursor = plan_shards(corpus, 500, ""), Cursor(corpus.schema, "text")
    for index in range(1, 18, 2):
        assert cursor.rows(shards[index]).table["text"].to_pylist() == texts[500 * index : 500 * index + 500]
    assert sizes == [2048] * 4 + [808]
    assert cursor.rows(shards[0]).table["text"].to_pylist() == texts[:500]


def test_a_run_on_s3_resumes(corpus, bucket):
    for file in storage.list_files(str(corpus)):
        storage.write_bytes(f"{bucket}/my input/{file.name}", storage.read_bytes(file.path))
    toy.run_job(f"{bucket}/my input/", f"{bucket}/out", 4, stop_after=1)
    assert sorted(toy.run_job(f"{bucket}/my input", f"{bucket}/out", 4)[1]) == sorted(TEXTS[4:])
    assert pq.read_table(f"{bucket}/out")["simplified"].to_pylist() == SIMPLE


@pytest.mark.parametrize(
    ("spoil", "output", "message"),
    [
        (
            lambda root: write(root / "in/c.parquet", id=["x"], text=["a"]),
            "out",
            "int64 in .*a 1.parquet but string in .*c.parquet",
        ),
        (
            lambda root: write(root / "in/c.parquet", simplified=["x"], text=["a"]),
            "out",
            "already has the column 'simplified'",
        ),
        (lambda root: (root / "in/more.txt").write_text("Hi"), "out", "plain text .*more.txt.*glob"),
        (lambda root: write(root / "in/simplified=1/c", text=["a"]), "out", "(key|column) 'simplified'"),
        (lambda root: write(root / "out/_SUCCESS", text=["a"]), "out", "_SUCCESS, which simp did not"),
        (lambda root: None, ".", "overlaps the input"),
        (
            lambda root: write(root / "out/mine.parquet", text=["a"]),
            "out",
            "mine.parquet, which simp did not write",
        ),
        (lambda root: None, "in/out", "overlaps the input"),
        (lambda root: (root / "link").symlink_to(root / "in"), "link", "overlaps the input"),
    ],
)
def test_a_run_that_could_lose_data_is_refused_before_it_writes(corpus, tmp_path, spoil, output, message):
    spoil(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(SimpError, match=message):
        toy.run_job(corpus, tmp_path / output)
    assert sorted(tmp_path.rglob("*")) == before
