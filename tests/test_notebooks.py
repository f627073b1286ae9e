import json
from pathlib import Path

import matplotlib

from simp_core.sweeps import results
from simp_core.sweeps.recipe import Sweep

ROOT = Path(__file__).parents[1]


def run_notebook(name, **settings):
    """Runs the code cells, with `settings` in place of the first, and gives their variables."""
    matplotlib.use("agg")
    cells = json.loads((ROOT / "notebooks" / name).read_text())["cells"]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] for cell in code)
    for cell in code[1:]:
        exec("".join(cell["source"]), settings)
    return settings


def test_the_beam_notebook_chooses_the_narrowest_beam_that_is_nearly_the_best(tmp_path):
    sweep = Sweep.read(str(ROOT / "jobs/recipes/en/beams.yaml"), [f"output={tmp_path}"])
    rows = []
    for cell in sweep.cells():
        beam = cell.values["beam"]
        sari = {1: 40, 2: 40.8, 4: 41, 8: 40.9}[beam] if cell.values["level"] == "strong" else 40
        scores = {"sari": sari, "sari_low": sari - 1, "sari_high": sari + 1, "copied": beam}
        rows.append(cell.values | scores | {"sentences_per_second": 40 / beam})
    results.write_results(sweep, rows)
    found = run_notebook("beam-sizes.ipynb", RESULTS=tmp_path / results.TABLE)
    assert found["choice"] == {"light": 1, "medium": 1, "strong": 2}
    assert len(found["copies"].lines) == 3


def test_the_memory_notebook_shows_a_rule_being_read_where_it_is_applied(capsys):
    sentence = "The council has purchased additional vehicles."
    found = run_notebook("rule-memory.ipynb", MODEL="en", SENTENCE=sentence)
    assert "purchased -> bought" in capsys.readouterr().out
    place = found["tokens"].index("bought")
    assert found["attention"]["purchased → bought"].argmax() == place
    assert found["read"].gains[place] > 0


def test_the_memory_notebook_takes_a_sentence_without_rules(toy_model):
    found = run_notebook("rule-memory.ipynb", MODEL=toy_model, SENTENCE="Our team.")
    assert found["attention"] == {}
    assert not found["read"].gains.any()
