"""Real processes are killed under a run on S3, and its output must equal an undisturbed run's."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pyarrow as pa
import pytest
import toy
from servers import RAY, Cluster, kill_session, processes_named, wait_until

from simp_core import Simplifier
from simp_core.corpus.columns import results_table
from simp_core.errors import JobError
from simp_core.io import storage
from simp_core.io.storage import s3

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")
KILLS = 20
ROOT = Path(__file__).parents[2]


class Run:
    """One corpus and the command that simplifies it."""

    def __init__(self, bucket, model, log):
        self.source, self.output, self.model, self.log = f"{bucket}/in", f"{bucket}/out", model, log
        self.arguments = [self.source, self.output, "--model", model, "--shard-rows", "20", "--json"]
        self.processes = []

    def export(self, night=0):
        """Half of a night's texts are those of the night before."""
        texts = [source for source, _ in toy.PAIRS]
        texts = [f"{texts[i % 288]} {texts[i // 7 % 288]}" for i in range(240 * night, 240 * night + 480)]
        self.input = pa.table({"id": range(len(texts)), "text": texts})
        storage.write_table(f"{self.source}/all.parquet", self.input)

    def start(self, *flags, environment=None):
        command = [sys.executable, "-m", "simp_core", "simplify", *self.arguments, *flags]
        with self.log.open("w") as log:
            process = subprocess.Popen(
                command, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        self.processes.append(process)
        return process

    def files(self):
        return (
            {file.name for file in storage.list_files(self.output)}
            if storage.is_folder(self.output)
            else set()
        )

    def wait_for_shards(self, process, count):
        wait_until(lambda: process.poll() is not None or sum("part-" in n for n in self.files()) >= count)
        assert process.poll() is None, self.log.read_text()

    def assert_undisturbed(self, process):
        assert process.wait(300) == 0, self.log.read_text()
        added = results_table(Simplifier.load(self.model).simplify(self.input["text"].to_pylist()))
        assert len(set(added["simplified"].to_pylist()) - set(self.input["text"].to_pylist())) > 100
        table = storage.read_table(self.output)
        assert table.to_pydict() == self.input.to_pydict() | added.to_pydict()
        marks = storage.read_json(f"{self.output}/_manifest.json")["marks"]
        assert {name for name in self.files() if name[0] == "_"} == {"_SUCCESS", "_manifest.json", *marks}


@pytest.fixture
def run(bucket, fluent_model, tmp_path):
    run = Run(bucket, fluent_model, tmp_path / "log")
    run.export()
    yield run
    for process in run.processes:
        kill_session(process)


def test_a_killed_driver_a_killed_actor_and_an_outage_in_one_night_change_nothing(run, s3_server):
    first, second, third = sorted(random.Random(0).sample(range(1, 12), 3))
    process = run.start()
    run.wait_for_shards(process, first)
    process.kill()
    process.wait()
    assert "_SUCCESS" not in run.files()
    process = run.start()
    run.wait_for_shards(process, second + 4)
    os.kill(processes_named(b"_Actor", process.pid)[0], signal.SIGKILL)
    run.wait_for_shards(process, third + 6)
    s3_server.interrupt(3)
    run.assert_undisturbed(process)


@pytest.mark.thorough
def test_killing_the_driver_at_random_moments_changes_nothing(run):
    generator = random.Random(0)
    kills = night = 0
    while True:
        seen, process = run.files(), run.start()
        # Moments are counted in changes to the output, or most would fall into Ray's start.
        changes = generator.randint(1, 30)
        while kills < KILLS and changes and process.poll() is None:
            files = run.files()
            changes, seen = changes - (files != seen), files
            time.sleep(0.01 if "_SUCCESS" not in files and night else 0.05)
        if kills < KILLS and process.poll() is None:
            process.kill()
            kills += process.wait() == -signal.SIGKILL
            if "_SUCCESS" in run.files():
                assert storage.read_table(run.output)["id"].to_pylist() == [*range(480)]
            continue
        run.assert_undisturbed(process)
        if kills == KILLS:
            return
        run.export(night := night + 1)


@pytest.mark.thorough
def test_killing_an_actor_changes_nothing(run):
    process = run.start("--workers", "2")
    run.wait_for_shards(process, 3)
    os.kill(processes_named(b"_Actor", process.pid)[0], signal.SIGKILL)
    run.assert_undisturbed(process)


@pytest.mark.thorough
def test_stopping_the_s3_server_for_a_while_changes_nothing(run, s3_server):
    process = run.start()
    run.wait_for_shards(process, 3)
    s3_server.interrupt(60)
    run.assert_undisturbed(process)


def test_retries_are_bounded_and_an_outage_is_not_taken_for_a_damaged_file(bucket, s3_server, monkeypatch):
    storage.write_table(f"{bucket}/a", pa.table({"text": [os.urandom(400_000).hex()]}))
    monkeypatch.setattr(s3, "ATTEMPTS", 2)

    def read_through_an_outage():
        with storage.open_parquet(f"{bucket}/a") as parquet:
            s3_server.stop()
            parquet.read(use_threads=False)

    with pytest.raises(JobError, match="stayed out of reach"):
        read_through_an_outage()
    s3_server.start()


@pytest.fixture(scope="module")
def cluster(s3_server):
    with Cluster() as cluster:
        yield cluster


@pytest.mark.thorough
def test_ray_job_submit_trains_and_simplifies_with_storage_on_s3(cluster, run, bucket, recipe_file):
    def submit(*command):
        flags = ["--address", cluster.dashboard, "--working-dir", ROOT / "jobs"]
        arguments = [*RAY, "job", "submit", *flags, "--", "python", *command]
        done = subprocess.run(arguments, env=cluster.environment, capture_output=True, text=True, timeout=400)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(next(line for line in done.stdout.splitlines() if line.startswith("{")))

    model = submit("train.py", recipe_file, f"output={bucket}/run", "steps=2", "--json")["model"]
    assert model == f"{bucket}/run/model"
    storage.write_table(f"{bucket}/few", run.input[:5])
    assert submit("simplify.py", f"{bucket}/few", run.output, "--model", model, "--json")["rows"] == 5
    assert storage.read_table(run.output)["id"].to_pylist() == [*range(5)]


@pytest.mark.parametrize("shards", [5, pytest.param(14, marks=pytest.mark.thorough)])
def test_killing_the_worker_node_changes_nothing(cluster, run, shards):
    node = cluster.add_worker()
    process = run.start("--address", cluster.address, environment=cluster.environment)
    run.wait_for_shards(process, shards)
    assert processes_named(b"_Actor", node.pid)
    kill_session(node)
    run.assert_undisturbed(process)
