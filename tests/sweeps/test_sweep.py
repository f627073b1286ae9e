import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import toy
import yaml

from simp_core import SimpError
from simp_core.model.folder import fingerprint
from simp_core.model.saving import save_model
from simp_core.pairs.files import Pair, write_pairs
from simp_core.sweeps import cells, results
from simp_core.sweeps.recipe import Sweep
from simp_core.training import loop
from simp_core.training.recipe import Recipe
from simp_core.training.start import first_model

LSTM = {"language": "ja", "backbone": {"kind": "lstm", "layers": 1, "width": 16}, "memory": None}


@pytest.fixture
def values(tmp_path, japanese_data):
    shared = {key: japanese_data[key] for key in ("output", "pairs", "validation")}
    recipes = {"lstm": {"model": LSTM, "steps": 3}, "phrases": {"system": "phrase-based", "language": "ja"}}
    for name, recipe in recipes.items():
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(shared | recipe))
    for size in (20, 270):
        toy.write_lines(tmp_path / f"{size}.tsv", map("\t".join, toy.JA_PAIRS[-size:]))
    return {
        "output": str(tmp_path / "sweep"),
        "grid": {"system": ["lstm", "phrases"], "size": [20, 270]},
        "train": {"recipe": f"{tmp_path}/{{system}}.yaml", "pairs": f"{tmp_path}/{{size}}.tsv"},
        "test": japanese_data["validation"],
        "scores": ["s_bleu"],
    }


def test_a_sweep_on_ray_keeps_what_worked_and_the_same_command_does_the_rest(simp, tmp_path, values):
    from simp_core.cluster.session import ray_session

    (tmp_path / "sweep.yaml").write_text(yaml.safe_dump(values))
    (tmp_path / "20.tsv").rename(tmp_path / "later.tsv")
    with ray_session():
        code, _, error = simp("sweep", tmp_path / "sweep.yaml")
        assert (code, "20.tsv" in error, "2 of 4 failed" in error) == (2, True, True)
        finished = {path: path.stat().st_mtime_ns for path in tmp_path.glob("sweep/runs/*/model/*")}
        (tmp_path / "later.tsv").rename(tmp_path / "20.tsv")
        code, out, _ = simp("sweep", tmp_path / "sweep.yaml", "--json")
    assert finished
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    result = json.loads(out)
    rows = pq.read_table(result["table"]).to_pylist()
    assert [(row["system"], row["size"]) for row in rows] == [
        (c["system"], c["size"]) for c in result["cells"]
    ]
    assert {(row["system"], row["size"]) for row in rows if row["s_bleu"] > 99} >= {("phrases", 270)}
    assert all(row["s_bleu"] < 50 for row in rows if row["system"] == "lstm")
    assert Path(result["plot"]).read_bytes().startswith(b"\x89PNG")


def test_a_cell_is_done_again_only_when_its_inputs_change(tmp_path, values):
    cell = list(Sweep.parse(values, "sweep").cells())[-1]
    cells.train(cell.train)
    first = cells.score(cell)
    cells.train(cell.train)
    assert cells.score(cell) == first
    toy.write_lines(tmp_path / "270.tsv", (f"{source}\t{source}" for source, _ in toy.JA_PAIRS))
    cells.train(cell.train)
    assert cells.score(cell)["s_bleu"] < first["s_bleu"]


def test_cells_that_differ_only_in_how_they_simplify_share_a_model(values):
    values |= {"grid": values["grid"] | {"beam": [1, 4]}, "simplify": {"beam_size": "{beam}"}}
    found = list(Sweep.parse(values, "sweep").cells())
    assert [cell.options.beam_size for cell in found] == [1, 4] * 4
    assert (len({cell.folder for cell in found}), len({cell.options.model for cell in found})) == (8, 4)


def test_quality_can_be_plotted_against_cost(values):
    sweep = Sweep.parse(values | {"against": "sentences_per_second"}, "sweep")
    rows = [
        cell.values | {"s_bleu": n, "sentences_per_second": 10 * n} for n, cell in enumerate(sweep.cells())
    ]
    [panel] = results.panels(sweep, rows)
    assert (panel.lines["system phrases"], panel.places["system phrases"]) == ([2, 3], [20, 30])
    results.write_results(sweep, rows)
    assert Path(sweep.output, results.PLOT).read_bytes().startswith(b"\x89PNG")
    with pytest.raises(SimpError, match="there is no cost"):
        results.write_results(Sweep.parse(values | {"against": "cost"}, "sweep"), rows)


def test_workers_get_the_absolute_path_of_every_file(values, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = dict.fromkeys(("rules", "glossary", "keep", "vocabulary", "approved"), "20.tsv")
    options = next(Sweep.parse(values | {"simplify": files}, "sweep").cells()).options
    assert {getattr(options, key) for key in files} == {str(tmp_path / "20.tsv")}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"grid": {"system": ["lstm"]}}, "{size} is no axis"),
        ({"grid": {"system": ["lstm"], "size": [20], "beam": [1]}}, "the axis beam changes nothing"),
        ({"grid": {"system": ["lstm"], "size": [20, "20"]}}, "values that all differ"),
        ({"simplify": {"beam": 4}}, "beam: unknown key"),
        ({"simplify": {"model": "en"}}, "uses the models that it trained"),
    ],
)
def test_a_mistake_in_a_sweep_is_named_before_any_work(values, change, message):
    with pytest.raises(SimpError, match=message):
        list(Sweep.parse(values | change, "sweep").cells())


def test_a_run_in_one_process_that_is_stopped_ends_like_one_that_is_not(tmp_path, japanese_data, monkeypatch):
    settings = japanese_data | {"model": LSTM, "steps": 6, "checkpoint_every": 2, "keep": "last"}
    whole, broken = (Recipe.parse(settings | {"output": str(tmp_path / name)}, name) for name in "ab")
    step, steps = loop.Trainer.train_step, []

    def faulty(trainer):
        steps.append(trainer.step)
        if steps == [0, 1, 2, 3]:
            raise toy.StoppedError
        return step(trainer)

    expected = fingerprint(loop.train_alone(whole))
    monkeypatch.setattr(loop.Trainer, "train_step", faulty)
    with pytest.raises(toy.StoppedError):
        loop.train_alone(broken)
    assert fingerprint(loop.train_alone(broken)) == expected
    assert steps == [0, 1, 2, 3, 2, 3, 4, 5]


@pytest.mark.parametrize("changed", ["folder of pairs", "word vectors", "start"])
def test_a_model_is_trained_again_when_any_data_of_its_recipe_changes(tmp_path, values, changed):
    def write_data(version):
        if changed == "folder of pairs":
            write_pairs(f"{tmp_path}/pairs.parquet/0.parquet", [Pair(*p) for p in toy.JA_PAIRS[version::2]])
            return {"pairs": f"{tmp_path}/pairs.parquet"}
        if changed == "word vectors":
            lines = [word + f" 0.{version} 0.{number}" * 8 for number, word in enumerate("はを")]
            return {"word_vectors": toy.write_lines(tmp_path / "vectors", lines)}
        start = Recipe.read(f"{tmp_path}/lstm.yaml", [f"seed={version}"])
        save_model(first_model(start), f"{tmp_path}/start")
        return {"start_from": f"{tmp_path}/start"}

    def train(version):
        train = values["train"] | {"recipe": f"{tmp_path}/lstm.yaml", "steps": "{steps}"}
        train |= {"pairs": f"{tmp_path}/270.tsv"} | write_data(version)
        [cell] = Sweep.parse(values | {"grid": {"steps": [1]}, "train": train}, "sweep").cells()
        cells.train(cell.train)
        return fingerprint(cell.options.model)

    first = train(0)
    assert train(1) != first
    assert fingerprint(f"{tmp_path}/sweep/runs/steps=1.replaced-1/model") == first


def test_a_cell_is_scored_with_the_layout_that_its_options_ask_for(values):
    values |= {"grid": {"furigana": ["brackets", "ruby"]}, "train": None}
    values["simplify"] = {"model": "copy", "furigana": "{furigana}"}
    brackets, ruby = Sweep.parse(values, "sweep").cells()
    for cell in (brackets, ruby):
        cells.score(cell)
    assert "<ruby>" in Path(ruby.folder, "outputs.txt").read_text(encoding="utf-8")
    assert "<ruby>" not in Path(brackets.folder, "outputs.txt").read_text(encoding="utf-8")
