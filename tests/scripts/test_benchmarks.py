"""Each script under benchmarks/ in a tiny form. What needs Ray or another process is `thorough`."""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import stand_in
import toy
from running import Script, beside, runs, scripts_in, scripts_run_by

from simp_core.corpus.job import Job, Request
from simp_core.corpus.setup import setup_for
from simp_core.io.storage import read_lines, read_table
from simp_core.options import Options
from simp_core.rules.importing import import_rules

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks read /proc")


@pytest.fixture(autouse=True)
def _torch_as_it_was():
    """Some scripts change these for their whole process."""
    import torch

    threads = torch.get_num_threads()
    yield
    torch.set_flush_denormal(False)
    torch.set_num_threads(threads)


def test_every_benchmark_has_a_tiny_form():
    assert scripts_run_by(globals()) == scripts_in("benchmarks")


@pytest.mark.parametrize("name", sorted(scripts_in("benchmarks")))
def test_a_benchmark_imports_and_says_what_it_measures(name):
    with beside(name):
        assert Script(name).load().__doc__


def first_cells(table):
    return [line.split("|")[1].strip() for line in table.splitlines() if line.startswith("| ")]


@runs("benchmarks/ablation.py")
@pytest.mark.parametrize(
    ("part", "rows"),
    [
        ("scratch", ["plain", "dcss", "dmass", "both", "stored-only"]),
        pytest.param("pretrained", ["plain", "dcss", "dmass", "both"], marks=pytest.mark.thorough),
        pytest.param("depths", ["lstm", "layers-1", "layers-2", "layers-4"], marks=pytest.mark.thorough),
    ],
)
def test_ablation_trains_and_scores_each_row(script, after_prepare_en, backbone, part, rows):
    stand_in.write_recipes(Path(), backbone)
    output = script.run(part, FORKS={"pretrained": (1, 2), "scratch": (1, 2)}, DEPTH_STEPS=1)
    assert first_cells(output) == rows
    assert f"{rows[1]} - {rows[0]}, sari" in output


@runs("benchmarks/japanese.py")
@pytest.mark.parametrize(
    "rows", [("lexical", "copy", "ja"), pytest.param((), marks=pytest.mark.thorough)], ids=["some", "all"]
)
def test_japanese_scores_each_row(script, after_prepare_ja, toy_ja, backbone, rows):
    stand_in.write_recipes(Path(), backbone)
    lines = script.run("quick-tune", *rows).splitlines()
    scores = {line.split()[0]: float(re.search(r"s_bleu (\S+)", line)[1]) for line in lines}
    assert set(scores) >= set(rows or ["phrase-based", "lstm", "plain", "dmass-dcss"])
    assert scores["lexical"] > scores["copy"]


@runs("benchmarks/documents.py")
def test_documents_counts_the_edits_that_survive_markup(script, toy_en):
    row = {
        "body": "<p>A nurse <b>purchased</b> a table.</p>",
        "text": "# Fees\n\nA nurse *purchased* a table.\n",
    }
    for name in ("govuk-html", "markdown"):
        stand_in.write(Path(f"pages/{name}.jsonl.gz"), [json.dumps(row)])
    assert script.run("edits", "pages").count("100.0% of the plain edits are made") == 2


@runs("benchmarks/documents.py")
def test_documents_times_each_shape(script):
    lines = script.run("time", SIZES=(100, 300)).splitlines()
    assert [line[:22].strip() for line in lines] == [*script.load().SHAPES]


@runs("benchmarks/hostile_inputs.py")
def test_hostile_inputs_times_each_shape_and_fails_past_a_limit(script):
    unlimited = dict.fromkeys(["MOST_GROWTH", "MOST_SECONDS", "MOST_SLOWING"], float("inf"))
    output, module = script.run(100, 50, ROUNDS=1, **unlimited), script.load()
    assert first_cells(output)[2:] == [*module.TEXTS, *module.FILES]
    assert "With 50 more terms" in output
    with pytest.raises(SystemExit):
        script.run(100, 50, TEXTS={}, FILES={}, MOST_SECONDS=-1)


@runs("benchmarks/levels.py")
def test_levels_scores_each_setting(script, after_prepare_en, toy_model):
    settings = ["0.9,0.7,0.65,18,2,1", "1,0.9,0.9,0,1,0"]
    lines = script.run(toy_model, *settings).splitlines()
    assert [line.split()[:2] for line in lines] == [[setting, "turkcorpus"] for setting in settings]


@runs("benchmarks/memory_reads.py")
def test_memory_reads_finds_the_entry_of_an_applied_rule(script, after_prepare_en, toy_model):
    output = script.run(toy_model)
    assert "{'applied': 1, 'among the candidates': 1, 'and stored': 1}" in output
    assert "nats" in output


@runs("benchmarks/memory_reads.py")
def test_memory_reads_shows_a_rule_being_read_where_it_is_applied(script):
    output = script.run("en", "The council has purchased additional vehicles.")
    assert re.search(r"\| bought \| \+\S+ \| purchased -> bought \|", output)


@runs("benchmarks/memory_reads.py")
def test_memory_reads_takes_a_sentence_without_rules(script, toy_model):
    _, _, *rows = script.run(toy_model, "Our team.").splitlines()
    assert rows
    assert all(row.endswith("0.00 |  | 0% |") for row in rows)


@runs("benchmarks/new_rules.py")
def test_new_rules_takes_only_rules_that_the_model_lacks(script, toy_en, tiny_data):
    source, reference = (tiny_data / f"asset/asset.test.{name}" for name in ("orig", "simp.0"))
    lines = script.run("en", source, reference).splitlines()
    assert [line.partition(":")[0] for line in lines] == ["free search, 4 sentences", "default, 4 sentences"]
    with pytest.raises(SystemExit, match="no rule that en lacks"):
        script.run("en", source, source)


@runs("benchmarks/confidence.py")
def test_confidence_makes_each_edit_alone_in_one_band(script):
    source = "兄は高価な書籍を購入した。"
    stand_in.write(Path("sample.txt"), [source])
    script.run("ja", "sample.txt", "edits")
    assert read_lines("edits/source.txt") == [source] * 3
    lines = zip(*(read_lines(str(path)) for path in Path("edits").glob("from-*")), strict=True)
    assert [[output for output in line if output != source] for line in lines] == [
        ["兄は高い書籍を購入した。"],
        ["兄は高価な本を購入した。"],
        ["兄は高価な書籍を買った。"],
    ]


@runs("benchmarks/vocabulary_modes.py")
def test_vocabulary_modes_scores_each_mode(script, toy_en):
    lines = script.run().splitlines()
    assert [line.split()[0] for line in lines] == ["copy", "prefer", "strict"]
    assert lines[0].endswith("flagged 100.0%")


@runs("benchmarks/processes.py")
def test_processes_sees_a_commands_memory_and_its_failure(script):
    watch = script.load().watch
    peaks = watch([sys.executable, "-S", "-c", "import time; held = b'x' * 30_000_000; time.sleep(2.5)"])
    assert 30 <= peaks.driver <= peaks.total
    with pytest.raises(SystemExit, match="the run failed"):
        watch(["false"])


@runs("benchmarks/beams.py")
def test_beams_joins_each_cells_sari_cost_and_verdicts(script):
    systems = {}
    for sweep, sari, speed in ("sari", 40.0, 1.0), ("prose", 0.0, 80.0):
        scores = {"level": "strong", "sari": sari, "sari_low": sari - 1, "sari_high": sari + 1}
        rows = [scores | {"beam": beam, "sentences_per_second": speed / beam} for beam in (1, 16)]
        Path(sweep).mkdir()
        pq.write_table(pa.Table.from_pylist(rows), f"{sweep}/results.parquet")
    for beam in 1, 16:
        shares = {"errors": beam, "helped": 50, "intervals": {"errors": [0, 20], "helped": [45, 55]}}
        systems[f"prose/cells/level=strong,beam={beam}/outputs.txt"] = shares
    Path("verdicts.json").write_text(json.dumps({"systems": systems}))
    assert script.run("sari", "prose", "verdicts.json").splitlines()[1:] == [
        "strong,1,40.0,39.0,41.0,1,0,20,50,45,55,80.0",
        "strong,16,40.0,39.0,41.0,16,0,20,50,45,55,5.0",
    ]


@runs("benchmarks/rule_table.py")
def test_rule_table_generates_rules_in_the_form_of_simple_ppdb(script):
    script.load(LINES=50).generate(Path("ppdb"), toy.SENTENCES)
    assert len(import_rules("ppdb")[0]) > 40


@pytest.mark.thorough
@runs("benchmarks/rule_table.py")
def test_rule_table_imports_and_matches(script, toy_en):
    output = script.run(Path.cwd(), stand_in.write(Path("in.txt"), toy.SENTENCES[:2]), LINES=50)
    assert "opening in an actor" in output
    assert len(read_table("rules.parquet")) > 40


@pytest.mark.thorough
@runs("benchmarks/review_page.py")
def test_review_page_times_the_page_of_a_run(script, toy_en):
    if not shutil.which("chromium"):
        assert not os.environ.get("CI"), "CI must open the pages"
        pytest.skip("needs chromium on the PATH")
    request = Request(stand_in.write(Path("in.txt"), toy.SENTENCES), "output")
    Job(request).run(setup_for(Options()), toy.InProcess())
    output = script.run("output", KEYS=2)
    assert output.startswith("12 sentences")
    assert "accepting: median" in output


@pytest.mark.thorough
@runs("benchmarks/sari_speed.py")
def test_sari_speed_times_the_command(script):
    assert script.run(20).startswith("20 sentences")


@pytest.mark.thorough
@runs("benchmarks/articles.py")
def test_articles_come_back_in_order(script):
    assert script.run(Path.cwd(), "--model", "copy").startswith("2 rows in order")


@pytest.mark.thorough
@runs("benchmarks/japanese_corpus.py")
def test_japanese_corpus_has_five_sentences_in_a_row(script, after_prepare_ja):
    assert "sentences a second" in script.run(Path.cwd(), "--workers", 1, SENTENCES=10)
    assert [text.count("。") for text in read_table("simplified")["simplified"].to_pylist()] == [5, 5]


@pytest.mark.thorough
@runs("benchmarks/nights.py")
def test_nights_shows_that_only_what_is_new_is_decoded(script):
    assert re.findall(r"decoded (\d+)", script.run(Path.cwd(), 20)) == ["20", "0", "1", "1"]


@pytest.mark.thorough
@runs("benchmarks/plumbing.py")
def test_plumbing_decodes_only_the_changed_rows_on_the_second_night(script, capfd):
    assert "100 rows, night 2" in script.run(Path.cwd(), 100)
    assert re.findall(r"decoded (\d+)", capfd.readouterr().out) == ["100", "1"]


@pytest.mark.thorough
@runs("benchmarks/sharing.py")
def test_sharing_gives_the_memory_of_one_actor_and_of_two(script):
    assert re.findall(r"(\d) actors: Peaks", script.run()) == ["1", "2"]


@pytest.mark.thorough
@runs("benchmarks/agreement.py")
def test_agreement_compares_the_paths_at_each_beam_size(script, tiny_data):
    shutil.copytree(tiny_data / "asset", "runs/en-data/tune")
    for path in Path("runs/en-data/tune").glob("asset.test.*"):
        path.rename(path.with_name(f"asset{path.suffix}"))
    assert re.findall(r"beam (\d): SARI", script.run(ALONE=2)) == ["1", "4"]


@pytest.mark.thorough
@runs("benchmarks/job_speed.py")
def test_job_speed_compares_the_job_with_the_engine(script):
    assert script.run(SENTENCES=16).startswith("16 sentences in")


@pytest.mark.thorough
@runs("benchmarks/speed.py")
def test_speed_times_each_system(script, monkeypatch):
    pytest.importorskip("ctranslate2", reason="needs the extra 'bench'")
    monkeypatch.delenv("SIMP_RELEASE", raising=False)
    output = script.run(SENTENCES=2, BEAM_SIZES=(1,), PEER_ROWS=(2,), STARTS=1)
    assert "Free search on 2 ASSET sentences" in output
    assert "The same alone as in a batch: 2 of 2" in output


@pytest.mark.thorough
@runs("benchmarks/peers.py")
def test_both_peers_run_the_bundled_model(script):
    pytest.importorskip("ctranslate2", reason="needs the extra 'bench'")
    peers, sentences = script.load(), ["The council has purchased additional vehicles."]
    assert peers.generate(1, 1)(sentences)[0].startswith("The council")
    peers.convert("converted")
    # The peer hides torch from its process, and the tests after this one need it back.
    with mock.patch.dict(sys.modules):
        assert peers.ctranslate("converted", 1, 1)(sentences)[0].startswith("The council")
