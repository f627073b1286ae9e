import ast
import json
from pathlib import Path

import matplotlib
import pytest

import simp_core
from simp_core.sweeps import results
from simp_core.sweeps.recipe import Sweep

ROOT = Path(__file__).parents[1]


def code_cells(name):
    cells = json.loads((ROOT / "notebooks" / name).read_text("utf-8"))["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] for cell in code)
    return ["".join(cell["source"]) for cell in code]


def run_notebook(name, **settings):
    """Runs the code cells, with `settings` over those of the first, and gives their variables."""
    matplotlib.use("agg")
    first, *others = code_cells(name)
    variables = {}
    exec(first, variables)
    variables |= settings
    with matplotlib.rc_context():
        for cell in others:
            exec(cell, variables)
    return variables


def test_the_beam_notebook_chooses_the_narrowest_beam_that_is_nearly_the_best(tmp_path, monkeypatch):
    sweep = Sweep.read(str(ROOT / "jobs/recipes/en/beams.yaml"), [f"output={tmp_path}"])
    rows = []
    for cell in sweep.cells():
        beam = cell.values["beam"]
        sari = {1: 40, 2: 40.8, 4: 41, 8: 40.9}[beam] if cell.values["level"] == "strong" else 40
        scores = {"sari": sari, "sari_low": sari - 1, "sari_high": sari + 1, "copied": beam}
        rows.append(cell.values | scores | {"sentences_per_second": 40 / beam})
    results.write_results(sweep, rows)
    monkeypatch.setenv("SIMP_SWEEP", str(tmp_path / results.TABLE))
    found = run_notebook("beam-sizes.ipynb")
    assert found["choice"] == {"light": 1, "medium": 1, "strong": 2}
    assert found["shown"] == ["sari", "copied", "hours"]


def test_the_beam_notebook_plots_every_cell_of_the_default_systems_sweep(monkeypatch):
    monkeypatch.delenv("SIMP_SWEEP", raising=False)
    monkeypatch.chdir(ROOT / "notebooks")
    cells = list(Sweep.read(str(ROOT / "jobs/recipes/en/judged-beams.yaml")).cells())
    found = run_notebook("beam-sizes.ipynb")
    assert {cell.options.min_confidence for cell in cells} == {None}
    assert found["shown"] == ["errors", "helped", "sari", "hours"]
    plotted = {(row["level"], row["beam"]) for rows in found["levels"].values() for row in rows}
    assert plotted == {(cell.values["level"], cell.values["beam"]) for cell in cells}


def test_the_beam_recipes_sweep_the_free_search():
    for path in (ROOT / f"jobs/recipes/{language}/beams.yaml" for language in ("en", "ja")):
        assert {cell.options.min_confidence for cell in Sweep.read(str(path)).cells()} == {0}


def test_the_memory_notebook_shows_the_entry_of_a_rule_that_was_applied():
    found = run_notebook("rule-memory.ipynb", MODEL="en", SENTENCE="The council has purchased a bus.")
    assert "purchased -> bought" in found["applied"]
    assert found["held"]["purchased -> bought"]["entries"] > 0
    assert len(found["axes"].patches) == len(found["held"])
    assert found["free"].confidence is None
    assert found["judged"].confidence > 0.5


def test_the_memory_notebook_takes_a_sentence_without_rules():
    assert run_notebook("rule-memory.ipynb", MODEL="copy", SENTENCE="Our team.")["held"] == {}


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("notebooks/*.ipynb")))
def test_a_notebook_uses_only_the_public_api_and_no_fixed_path(name):
    for node in ast.walk(ast.parse("\n".join(code_cells(name)))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("simp_core"):
            assert node.module == "simp_core"
            assert {alias.name for alias in node.names} <= set(simp_core.__all__)
        elif isinstance(node, ast.Import):
            assert not any(alias.name.startswith("simp_core") for alias in node.names)
        elif isinstance(node, ast.Constant):
            assert "/" not in str(node.value)
