import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
import toy
from servers import wait_until

from simp_core import SimpError
from simp_core.corpus import lease
from simp_core.corpus.lease import hold_lease
from simp_core.io import storage

ELSEWHERE = {"token": "f" * 32, "host": "another-host", "process": 1, "lock_folder": "/tmp"}


def test_a_second_run_on_one_output_is_refused(folder):
    storage.write_table(f"{folder}/in", pa.table({"text": toy.SENTENCES}))
    with hold_lease(f"{folder}/out") as first:
        with pytest.raises(SimpError, match=r"another run .* is writing this output"):
            toy.run_job(f"{folder}/in", f"{folder}/out")
        first.check()
    assert toy.run_job(f"{folder}/in", f"{folder}/out")[0].counts.rows == 12


def test_of_runs_that_start_together_one_gets_the_lease(folder):
    start, end = threading.Barrier(6), threading.Barrier(6)

    def compete(_):
        start.wait()
        try:
            with hold_lease(folder):
                end.wait(60)
                return True
        except SimpError:
            end.wait(60)
            return False

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(compete, range(6))) == 1


def test_the_lease_of_a_run_that_died_on_this_host_clears_at_once(folder):
    script = "import os, sys; from simp_core.corpus.lease import hold_lease\n"
    subprocess.run([sys.executable, "-c", script + "with hold_lease(sys.argv[1]): os._exit(0)", folder])
    assert storage.is_file(f"{folder}/_lease.json")
    with hold_lease(folder) as held:
        held.check()
    assert not storage.is_file(f"{folder}/_lease.json")


def test_the_lease_of_another_host_holds_until_it_expires(folder, monkeypatch):
    storage.write_json(f"{folder}/_lease.json", ELSEWHERE)
    with pytest.raises(SimpError, match="process 1 on another-host"), hold_lease(folder):
        pass
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 0.1)
    wait_until(lambda: storage.snapshot(f"{folder}/_lease.json").age > 0.1)
    with hold_lease(folder) as held:
        assert wait_until(lambda: json.loads(storage.read_bytes(held.path))["renewals"] > 1)


def test_a_worker_of_a_run_that_lost_its_lease_cannot_write(folder):
    class Overtaken(toy.Substituter):
        def rewrite(self, sentences):
            storage.write_json(f"{folder}/out/_lease.json", ELSEWHERE)
            return super().rewrite(sentences)

    storage.write_table(f"{folder}/in", pa.table({"text": toy.SENTENCES}))
    with pytest.raises(SimpError, match="lost its lease"):
        toy.run_job(f"{folder}/in", f"{folder}/out", rewriter=Overtaken())
    assert not [name for name in toy.contents(f"{folder}/out") if "part-" in name or name == "_SUCCESS"]
    assert storage.read_json(f"{folder}/out/_lease.json") == ELSEWHERE
