"""An S3 server and a Ray cluster on loopback, whose processes a test may stop."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
RAY = [sys.executable, "-m", "ray.scripts.scripts"]
# The setting that keeps Ray on loopback also makes `ray start` refuse a second node, so only that check is
# told otherwise.
SECOND_NODE = """
import types
from ray.scripts import scripts
scripts.ray_constants = types.SimpleNamespace(**vars(scripts.ray_constants) | {"ENABLE_RAY_CLUSTER": True})
scripts.main()
"""
_given_ports = set()


def free_port():
    """Never gives a port twice, as the system may while the server that got it has not yet bound it."""
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        if port not in _given_ports:
            _given_ports.add(port)
            return port


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def processes_named(name, session):
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getsid(int(entry.name)) == session and name in (entry / "cmdline").read_bytes():
                found.append(int(entry.name))
    return found


def kill_session(process):
    """Kills a process that was started in a session of its own, and all that it started."""
    for member in processes_named(b"", process.pid):
        with suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)
    process.wait()


class S3Server:
    def __init__(self, folder):
        self.folder, self.port, self.minio = folder, free_port(), shutil.which("minio")
        assert self.minio or not os.environ.get("CI"), "CI must test against MinIO"

    def start(self):
        command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(self.port)]
        if self.minio:
            command = [self.minio, "server", self.folder, "--address", f"127.0.0.1:{self.port}", "--quiet"]
        settings = {"ROOT_USER": "testkey", "ROOT_PASSWORD": "testsecret"}
        settings |= dict.fromkeys(("UPDATE", "BROWSER", "CALLHOME_ENABLE"), "off")
        environment = os.environ | {f"MINIO_{key}": value for key, value in settings.items()}
        self._process = subprocess.Popen(command, env=environment, **QUIET)
        wait_until(lambda: listens(self.port))

    def stop(self):
        self._process.kill()
        self._process.wait()

    def interrupt(self, seconds):
        """moto would lose its objects in a restart, so it is only frozen."""
        if self.minio:
            self.stop()
            time.sleep(seconds)
            self.start()
        else:
            self._process.send_signal(signal.SIGSTOP)
            time.sleep(seconds)
            self._process.send_signal(signal.SIGCONT)


class Cluster:
    """A head with one CPU, started as on a real cluster, and the environment in which to reach it."""

    def __init__(self):
        # Ray's socket paths must be short.
        self._home = Path(tempfile.mkdtemp(prefix="simp"))
        # Without this file the head probes the cloud metadata addresses.
        (self._home / "ray_bootstrap_config.yaml").write_text("{}")
        port, self._dashboard = free_port(), free_port()
        self.address, self.dashboard = f"127.0.0.1:{port}", f"http://127.0.0.1:{self._dashboard}"
        self.environment = os.environ | {
            "HOME": str(self._home),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(16),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_health_check_period_ms": "1000",
            "GLOO_SOCKET_IFNAME": "lo",
        }
        self._nodes = []
        self._head = ["--head", f"--port={port}", f"--temp-dir={self._home}"]
        self._head += ["--dashboard-host=127.0.0.1", f"--dashboard-port={self._dashboard}"]

    def __enter__(self):
        try:
            self._start(RAY, self._head)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in reversed(self._nodes):
            kill_session(node)
        shutil.rmtree(self._home, ignore_errors=True)

    def add_worker(self):
        return self._start([sys.executable, "-c", SECOND_NODE], [f"--address={self.address}"])

    def _start(self, ray, flags):
        log = self._home / f"node-{len(self._nodes)}.log"
        flags = [*flags, "--num-cpus=1", "--node-ip-address=127.0.0.1", "--object-store-memory=200000000"]
        flags += [
            f"--dashboard-agent-listen-port={free_port()}",
            "--min-worker-port=0",
            "--max-worker-port=0",
        ]
        with log.open("w") as output:
            node = subprocess.Popen(
                [*ray, "start", *flags, "--block"],
                env=self.environment | {"PYTHONUNBUFFERED": "1"},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._nodes.append(node)
        wait_until(lambda: node.poll() is not None or "Ray runtime started" in log.read_text())
        assert node.poll() is None, log.read_text()
        return node
