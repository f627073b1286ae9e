import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy

from simp_core import SimpError, storage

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
def test_every_row_comes_out_once_and_in_order(corpus, tmp_path, toy_model, shard_rows):
    toy.run_job(corpus, tmp_path / "out", toy_model, shard_rows)
    table = pq.read_table(tmp_path / "out")
    assert table.column_names == ["id", "text", "simplified", "simplify_status", "simplify_edits"]
    assert table.select(["id", "text", "simplified"]).to_pydict() == {
        "id": [*range(20)],
        "text": TEXTS,
        "simplified": SIMPLE,
    }
    edit = {"start": 11, "end": 20, "replacement": "bought", "rule": "purchased -> bought", "reason": None}
    assert table["simplify_edits"][6].as_py() == [edit]
    manifest = json.loads((tmp_path / "out/_manifest.json").read_text())
    assert manifest["counts"] == {"rows": 20, "sentences": 20, "decoded": 20, "statuses": {"simplified": 20}}
    assert set(manifest["fingerprints"]) == {"input", "schema", "model", "settings"}


def test_files_that_differ_get_one_schema_with_their_hive_keys(tmp_path, toy_model):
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
    toy.run_job(tmp_path / "in", tmp_path / "out", toy_model, shard_rows=1)
    assert len({pq.read_schema(path) for path in (tmp_path / "out").glob("part-*")}) == 1
    assert pq.read_table(tmp_path / "out").drop_columns(["text", "simplify_edits"]).to_pydict() == {
        "n": [1, 300, None],
        "tags": [None, ["x"], None],
        "day": [1, 2, 3],
        "zip": ["007", "a b", None],
        "simplified": ["We bought it.", "We won.", None],
        "simplify_status": ["simplified", "unchanged", "empty"],
    }


def test_a_stopped_run_has_no_success_marker_and_resumes(corpus, tmp_path, toy_model):
    output = tmp_path / "out"
    toy.run_job(corpus, output, toy_model, 4, stop_after=2)
    assert not (output / "_SUCCESS").exists()
    job, decoded = toy.run_job(corpus, output, toy_model, 4)
    assert decoded == TEXTS[8:]
    assert (job.counts.sentences, job.counts.decoded) == (20, 12)
    assert (output / "_SUCCESS").exists()
    assert pq.read_table(output)["simplified"].to_pylist() == SIMPLE


def test_a_damaged_shard_is_written_again(corpus, tmp_path, toy_model):
    toy.run_job(corpus, tmp_path / "out", toy_model, 4)
    min((tmp_path / "out").glob("part-*")).write_bytes(b"PAR1")
    assert toy.run_job(corpus, tmp_path / "out", toy_model, 4)[1] == TEXTS[:4]


def test_other_settings_or_input_replace_the_old_shards(corpus, tmp_path, toy_model):
    output = tmp_path / "out"
    toy.run_job(corpus, output, toy_model, 4)
    toy.run_job(corpus, output, toy_model, 4, stop_after=1, level="light")
    assert not (output / "_SUCCESS").exists()
    assert toy.run_job(corpus, output, toy_model, 4, level="strong")[1] == TEXTS
    assert pq.read_table(output)["simplified"].to_pylist() == SIMPLE
    write(corpus / "b.parquet", id=[7], text=["We obtained it."])
    toy.run_job(corpus, output, toy_model, 4, level="strong")
    assert pq.read_table(output)["simplified"].to_pylist() == [*SIMPLE[:7], "We got it."]


def test_a_run_with_shards_missing_cannot_finish(corpus, tmp_path, toy_model):
    job, _ = toy.run_job(corpus, tmp_path / "out", toy_model, 4, stop_after=2)
    with pytest.raises(SimpError, match="8 of 20 rows"):
        job.finish()


def test_a_run_on_s3_resumes(corpus, bucket, toy_model):
    for file in storage.list_files(str(corpus)):
        storage.write_bytes(f"{bucket}/my input/{file.name}", storage.read_bytes(file.path))
    toy.run_job(f"{bucket}/my input/", f"{bucket}/out", toy_model, 4, stop_after=1)
    assert toy.run_job(f"{bucket}/my input", f"{bucket}/out", toy_model, 4)[1] == TEXTS[4:]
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
        (lambda root: (root / "in/c.parquet").touch(), "out", "c.parquet: cannot be read"),
        (
            lambda root: write(root / "out/mine.parquet", text=["a"]),
            "out",
            "mine.parquet, which simp did not write",
        ),
        (lambda root: None, "in/out", "overlaps the input"),
        (lambda root: (root / "link").symlink_to(root / "in"), "link", "overlaps the input"),
    ],
)
def test_a_run_that_could_lose_data_is_refused_before_it_writes(
    corpus, tmp_path, toy_model, spoil, output, message
):
    spoil(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(SimpError, match=message):
        toy.run_job(corpus, tmp_path / output, toy_model)
    assert sorted(tmp_path.rglob("*")) == before
