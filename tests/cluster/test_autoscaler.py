import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import toy
from autoscaled import HEAD, ROWS
from namespaces import loopback_only, plain_environment

pytestmark = pytest.mark.thorough
HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def place(tmp_path_factory, recipe_file):
    folder = tmp_path_factory.mktemp("autoscaled")
    command = loopback_only(sys.executable, HERE / "autoscaled.py", folder, recipe_file)
    environment = plain_environment() | {"PYTHONPATH": str(HERE.parent)}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        assert process.wait(900) == 0, (folder / "log").read_text()
    finally:
        process.terminate()
        process.wait()
    return folder


@pytest.fixture(scope="module")
def found(place):
    return json.loads((place / "found.json").read_text())


def test_a_job_scales_up_from_zero_loses_a_worker_and_ends_with_every_row_once(place, found):
    assert found["nodes_at_first"] == [HEAD]
    assert HEAD not in found["first_actors"]
    assert Counter(found["nodes_alive"])[False] == 1
    assert Counter(found["nodes_alive"])[True] >= 3
    table = pq.read_table(place / "out")
    assert table["id"].to_pylist() == [*range(ROWS)]
    expected = toy.Substituter().rewrite(toy.numbered(range(ROWS)))
    assert table["simplified"].to_pylist() == [result.text for result in expected]
    assert (place / "out/_SUCCESS").exists()


def test_four_actors_share_two_gpus(found):
    assert list(Counter(found["first_actors"]).values()) == [2, 2]


def test_a_cuda_fault_costs_no_row(place, found):
    assert (place / "faulted").exists()
    assert found["statuses"] == {"simplified": ROWS}


def test_the_event_queue_is_on_the_drivers_node(found):
    assert set(found["queues"]) == {HEAD}


def test_an_actor_with_a_gpu_and_no_cuda_stops_the_job(place, found):
    import torch

    if torch.cuda.is_available():
        pytest.skip("needs a machine without CUDA")
    assert "was given a GPU and finds no CUDA" in found["without_cuda"]
    assert not list(place.glob("refused/part-*"))


def test_training_says_what_it_waits_for_and_gives_up(found):
    code, waiting, error = found["too_many"]
    need = r"0.05 minutes for 5 workers, each with 1 CPU and 1 GPU"
    assert code == 1
    assert re.fullmatch(
        rf"waiting up to {need}; the cluster has \d of \d CPUs and \d of \d GPUs free", waiting
    )
    assert re.match(f"simp: waited {need}", error)
