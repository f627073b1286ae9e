"""Jobs under Ray's autoscaler, whose fake provider starts each node as processes of this machine.

test_autoscaler.py runs this in a network namespace, and checks what it prints. The nodes' GPUs are only
numbers that Ray schedules by.
"""

import io
import json
import os
import signal
import sys
import threading
from contextlib import redirect_stderr, suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import toy
from servers import Cluster, wait_until

HEAD = "f" * 51 + "00000"
ROWS = 240
PROVIDER = "ray.autoscaler._private.fake_multi_node.node_provider.FakeMultiNodeProvider"


class AutoscaledCluster(Cluster):
    """Ray's own AutoscalingCluster is not used, since it stops every Ray process of the machine."""

    def __init__(self):
        super().__init__()
        gpu = {"resources": {"CPU": 1, "GPU": 1, "object_store_memory": 100_000_000}, "max_workers": 3}
        types = {"ray.head.default": {"resources": {"CPU": 1}, "max_workers": 0}, "gpu": gpu}
        # Ray's wheel lacks the defaults of the type fake_multinode, so the provider is named by its class.
        provider = {"type": "external", "module": PROVIDER, "gcs_address": self.address, "head_node_id": HEAD}
        provider |= {"launch_multiple": True, "disable_node_updaters": True, "use_node_id_as_ip": True}
        config = {
            "cluster_name": "test",
            "max_workers": 3,
            "provider": provider,
            "available_node_types": {name: kind | {"node_config": {}} for name, kind in types.items()},
            "head_node_type": "ray.head.default",
            "auth": {},
            "docker": {},
            "idle_timeout_minutes": 30,
            "file_mounts": {},
        }
        steps = (
            "initialization",
            "setup",
            "head_setup",
            "worker_setup",
            "head_start_ray",
            "worker_start_ray",
        )
        config |= {f"{step}_commands": [] for step in steps} | {"cluster_synced_files": []}
        (self._home / "cluster.json").write_text(json.dumps(config))
        self._head = [flag for flag in self._head if not flag.startswith("--dashboard")]
        self._head += [f"--autoscaling-config={self._home}/cluster.json", "--include-dashboard=false"]
        self.environment |= {
            "AUTOSCALER_UPDATE_INTERVAL_S": "1",
            "RAY_FAKE_CLUSTER": "1",
            "RAY_enable_autoscaler_v2": "1",
            "RAY_CLOUD_INSTANCE_ID": HEAD,
            "RAY_OVERRIDE_NODE_ID_FOR_TESTING": HEAD,
        }


def pretend_to_have_cuda():
    from simp_core.cluster import devices

    devices.has_cuda = lambda: True


class Watched(toy.Substituter):
    """Tells where it runs, waits until a node has been killed, and meets one CUDA fault."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def rewrite(self, sentences):
        import ray

        node = ray.get_runtime_context().get_node_id()
        (self.folder / "actors" / f"{node} {os.getppid()} {os.getpid()}").touch()
        wait_until((self.folder / "killed").exists, 600)
        if toy.numbered([200])[0] in sentences and not (self.folder / "faulted").exists():
            (self.folder / "faulted").touch()
            raise RuntimeError("CUDA error: an illegal memory access was encountered")
        return super().rewrite(sentences)


def actors(folder):
    return [path.name.split() for path in (folder / "actors").iterdir()]


def kill_a_node(folder, found):
    wait_until(lambda: len(actors(folder)) == 4, 600)
    found["first_actors"] = [node for node, *_ in actors(folder)]
    raylet = actors(folder)[0][1]
    assert Path(f"/proc/{raylet}/comm").read_text() == "raylet\n"
    for process in [raylet, *(actor for _, parent, actor in actors(folder) if parent == raylet)]:
        with suppress(ProcessLookupError):
            os.kill(int(process), signal.SIGKILL)
    (folder / "killed").touch()


def simplify(folder, output, workers, gpus, address=None):
    from simp_core.cluster.simplify import RayScheduler
    from simp_core.corpus.job import Job, Request

    job = Job(Request(str(folder / "in.parquet"), str(folder / output), shard_rows=20))
    with RayScheduler(workers, address, gpus) as scheduler:
        return job.run(toy.decoder(lambda: Watched(folder)), scheduler)


def run_jobs(folder, recipe, address):
    import ray

    from simp_core import SimpError
    from simp_core.cli.main import run
    from simp_core.cluster import waiting
    from simp_core.cluster.train import event_queue

    found = {}
    (folder / "actors").mkdir()
    pq.write_table(pa.table({"id": range(ROWS), "text": toy.numbered(range(ROWS))}), folder / "in.parquet")
    with ray.init(address, runtime_env={"worker_process_setup_hook": pretend_to_have_cuda}):
        found["nodes_at_first"] = [node["NodeID"] for node in ray.nodes()]
        threading.Thread(target=kill_a_node, args=(folder, found), daemon=True).start()
        found["statuses"] = simplify(folder, "out", workers=4, gpus=2).counts.statuses
        found["nodes_alive"] = [node["Alive"] for node in ray.nodes()]
        queues = [event_queue() for _ in range(4)]
        where = [
            queue.actor.__ray_call__.remote(lambda _: ray.get_runtime_context().get_node_id())
            for queue in queues
        ]
        found["queues"] = ray.get(where)

    try:
        simplify(folder, "refused", workers=1, gpus=1, address=address)
    except SimpError as error:
        found["without_cuda"] = str(error)

    waiting.QUIET_SECONDS, waiting.WAIT_SECONDS = 1, 3
    with redirect_stderr(io.StringIO()) as printed:
        code = run(["train", recipe, f"output={folder}/run", "--gpus", "5", "--address", address])
    found["too_many"] = [code, *printed.getvalue().splitlines()]
    return found


def main(folder, recipe):
    with AutoscaledCluster() as cluster:
        private = ("RAY_AUTH_MODE", "RAY_AUTH_TOKEN", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER")
        os.environ |= {key: cluster.environment[key] for key in private}
        found = run_jobs(folder, recipe, cluster.address)
    (folder / "found.json").write_text(json.dumps(found))


if __name__ == "__main__":
    # Python's default for SIGTERM would leave the cluster running.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    main(Path(sys.argv[1]), sys.argv[2])
