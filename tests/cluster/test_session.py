"""What a command with a private Ray does to the machine, and how it ends."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import toy
from namespaces import loopback_only, plain_environment
from servers import kill_session, processes_named, wait_until

SIMP = [sys.executable, "-m", "simp_core"]
# Ray kills a node that takes over a second to end, as on a busy machine. Here it gets no time at all.
HURRIED_END = """
import subprocess, ray
from simp_core.cluster.session import ray_session
end = ray._private.node.Node.kill_all_processes
ray._private.node.Node.kill_all_processes = lambda node, **how: end(node, **how | {"allow_graceful": False})
with ray_session():
    ray.get(ray.remote(lambda: subprocess.Popen(["sleep", "600"]).pid).remote())
"""


def left_behind(process):
    """The command lines in an ended process's session. One that has ended and is not yet reaped has none."""
    with suppress(AssertionError):
        wait_until(lambda: not processes_named(b"\0", process.pid), 20)
    return [Path(f"/proc/{pid}/cmdline").read_text() for pid in processes_named(b"\0", process.pid)]


@pytest.mark.parametrize("job", ["simplify", pytest.param("train", marks=pytest.mark.thorough)])
def test_a_first_run_under_a_long_tmpdir_stays_on_loopback_is_quiet_and_leaves_nothing(
    tmp_path, toy_model, recipe_file, job
):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    pq.write_table(pa.table({"text": toy.SENTENCES}), tmp_path / "in.parquet")
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect,bind", "-o", tmp_path / "trace"]
    arguments = {
        "simplify": ["in.parquet", "out", "--model", toy_model],
        "train": [recipe_file, "output=out"],
    }
    places = {"TMPDIR": tmp_path / ("long" * 30), "HOME": tmp_path / "home"}
    for place in places.values():
        place.mkdir()
    done = subprocess.run(
        loopback_only(*trace, *SIMP, job, *arguments[job]),
        cwd=tmp_path,
        env=plain_environment() | places,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "out" / {"simplify": "_SUCCESS", "train": "model/model.json"}[job]).exists()
    ours = re.compile(r"\d+ of \d+ (rows|steps)|step \d+: loss .*")
    assert [line for line in done.stderr.splitlines() if not ours.fullmatch(line)] == []

    traced = (tmp_path / "trace").read_text()
    calls = re.findall(r'connect\(.*sin6?_port=htons\((\d+)\).*?"([^"]+)"', traced)
    assert len(calls) > 10
    assert {
        (host, port) for port, host in calls if port == "53" or not re.match(r"(::ffff:)?127\.|::1$", host)
    } == set()
    [folder] = set(re.findall(r'sun_path="([^"]+)/session_', traced))
    assert not Path(folder).exists()
    assert [path.name for path in places["TMPDIR"].iterdir() if path.name.startswith(("ray", "simp-"))] == []


@pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")
@pytest.mark.parametrize(
    ("job", "send", "moment"),
    [
        ("simplify", os.killpg, "working"),
        ("simplify", os.kill, "starting"),
        pytest.param("simplify", os.kill, "working", marks=pytest.mark.thorough),
        pytest.param("train", os.killpg, "working", marks=pytest.mark.thorough),
    ],
)
def test_sigterm_ends_a_run_with_one_line_and_leaves_nothing(tmp_path, recipe_file, job, send, moment):
    toy.write_lines(tmp_path / "in.txt", toy.numbered(range(2000)))
    arguments = {
        "simplify": ["in.txt", "out", "--model", "copy", "--shard-rows", "1"],
        "train": [recipe_file, "output=out", "steps=100000"],
    }
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen(
            [*SIMP, job, *arguments[job], "--workers", "1"],
            cwd=tmp_path,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        written = {"simplify": "out/part-*", "train": "out/tensorboard/*"}[job]
        has_come = {
            "starting": lambda: processes_named(b"ray::DashboardAgent", process.pid),
            "working": lambda: any(tmp_path.glob(written)),
        }[moment]
        wait_until(lambda: process.poll() is not None or has_come())
        [server] = processes_named(b"gcs_server", process.pid)[:1]
        folder = re.search(r"=([^=\0]+)/session_", Path(f"/proc/{server}/cmdline").read_text())[1]
        send(process.pid, signal.SIGTERM)
        code = process.wait(120)
        assert left_behind(process) == []
    finally:
        kill_session(process)
    lines = (tmp_path / "log").read_text().splitlines()
    assert [line for line in lines if not re.match(r"[\d,]+ of |step ", line)] == ["simp: stopped by SIGTERM"]
    assert code == 143
    assert not Path(folder).exists()
    assert not (tmp_path / "out/_SUCCESS").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")
def test_a_node_that_gets_no_time_to_end_leaves_no_process():
    process = subprocess.Popen([sys.executable, "-c", HURRIED_END], start_new_session=True)
    try:
        assert process.wait(180) == 0
        assert left_behind(process) == []
    finally:
        kill_session(process)


@pytest.mark.parametrize("address", ["127.0.0.1:9", None])
def test_ray_tells_of_a_lost_node_but_not_of_starting_nodes_or_stopped_actors(monkeypatch, capsys, address):
    import ray

    from simp_core.cluster.session import ray_session

    monkeypatch.setattr(ray, "init", lambda **_: None)
    # Ray prints a line only once, so each case has its own.
    lost = f"The {'joined' if address else 'private'} node has been marked dead."
    with ray_session(address):
        for line in (
            "There are tasks with infeasible resource requests.",
            "Task submit failed. Error: The actor is dead because it was killed by `ray.kill`.",
            lost,
        ):
            message = {"lines": [line], "pid": "raylet", "is_err": False}
            ray._private.worker.print_to_stdstream(message, ignore_prefix=True)
    assert capsys.readouterr().out == f"{lost}\n"
