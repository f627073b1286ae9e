import io
import signal
import subprocess
import sys
from unittest.mock import Mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy

from simp_core import Simplifier
from simp_core.cli import main


def test_help_imports_neither_torch_nor_ray():
    script = "from simp_core.cli.main import run; run(['--help']); import sys\n"
    script += "print({'torch', 'ray'} & set(sys.modules))"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert "simplify" in out
    assert out.endswith("set()\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing", "out"], "missing: no such file or folder"),
        (["in.parquet", "out", "--column", "body"], "no column 'body'; choose one of id, text"),
        (["in.parquet", "out", "--column", "id"], "column 'id' holds int64, not text"),
        (["in.parquet", "out", "--model", "nowhere"], "model nowhere: neither bundled"),
        (["in.parquet", "out", "--beam-size", "65"], "less than or equal to 64"),
        (["in.parquet", "out", "--level", "extreme"], "light"),
        (["in.parquet", "out", "--workers", "0"], "workers"),
        (["gs://bucket/in", "out"], "only local paths and s3://"),
    ],
)
def test_a_mistake_gets_one_line_before_ray_starts(simp, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ray.init", lambda **_: pytest.fail("Ray was started"))
    pq.write_table(pa.table({"id": [1], "text": ["A text."]}), "in.parquet")
    code, out, error = simp("simplify", *arguments)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert message in error
    assert not (tmp_path / "out").exists()


def test_a_missing_bucket_or_key_gets_one_line(simp, bucket):
    for path, cause in [(f"{bucket}/nothing", "no such file"), ("s3://none/in", "bucket does not exist")]:
        code, _, error = simp("simplify", path, f"{bucket}/out")
        assert (code, error.count("\n")) == (2, 1)
        assert error.startswith(f"simp: {path}: ")
        assert cause in error


def test_text_gives_one_line_for_each_line_in(simp, toy_model, monkeypatch):
    lines = [toy.SENTENCES[0], "", f"{toy.SENTENCES[1]} {toy.SENTENCES[2]}"]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("\r\n".join(lines).encode("utf-8-sig"))))
    expected = "".join(
        f"{result.text}\n" for result in Simplifier.load(toy_model, level="light").simplify(lines)
    )
    assert simp("text", "--model", toy_model, "--level", "light") == (0, expected, "")
    assert simp("text", *lines, "--model", toy_model, "--level", "light") == (0, expected, "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--gpus", "-1"], "gpus"), (["--gpus", "1", "--workers", "2"], "training cannot share a GPU")],
)
def test_a_mistake_in_gpus_gets_one_line_before_ray_starts(
    simp, recipe_file, monkeypatch, arguments, message
):
    monkeypatch.setattr("ray.init", lambda **_: pytest.fail("Ray was started"))
    code, out, error = simp("train", recipe_file, *arguments)
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert message in error


def test_what_a_list_held_is_noted_once_on_standard_error(simp, tmp_path):
    glossary = toy.write_lines(tmp_path / "terms.csv", ["hard,simple", "purchased,bought", "obtained,got"])
    for _ in range(2):
        code, out, error = simp("text", "We purchased it.", "--model", "copy", "--glossary", glossary)
        assert (code, out, error.count("\n")) == (0, "We bought it.\n", 1)
        assert "terms.csv" in error


@pytest.mark.parametrize(
    ("number", "expected"),
    [(signal.SIGTERM, (143, "stopped by SIGTERM")), (signal.SIGINT, (130, "interrupted"))],
)
def test_a_signal_ends_a_command_with_one_line(simp, monkeypatch, number, expected):
    handler = signal.getsignal(signal.SIGTERM)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    monkeypatch.setattr(Simplifier, "load", lambda **_: signal.raise_signal(number))
    try:
        assert simp("text", "A text.") == (expected[0], "", f"simp: {expected[1]}\n")
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert signal.getsignal(signal.SIGTERM) == handler


def test_a_flag_without_its_files_is_refused(simp, tmp_path):
    pairs = toy.write_lines(tmp_path / "pairs.tsv", map("\t".join, toy.PAIRS[:2]))
    code, _, error = simp("prepare", pairs, "--held-out", "--output", tmp_path / "pairs.parquet")
    assert code == 2
    assert "--held-out" in error


def test_a_refused_option_is_explained_in_simps_own_words(simp):
    assert simp("text", "A text.", "--prompt", "prompt.txt") == (2, "", "simp: --prompt needs --endpoint\n")


def test_bytes_of_an_argument_that_are_not_utf8_come_through(monkeypatch):
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", errors="strict")
    monkeypatch.setattr("sys.stdout", output)
    monkeypatch.setattr("sys.argv", ["simp", "text", "The caf\udce9 is open.", "--model", "copy"])
    monkeypatch.setattr(main, "gc", Mock())
    with pytest.raises(SystemExit, match="0"):
        main.main()
    assert output.buffer.getvalue() == b"The caf\xe9 is open.\n"
