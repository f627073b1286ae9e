"""Joins a Ray cluster, or starts a private one that stays on this machine."""

import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from unittest import mock

import ray

from simp_core.errors import InputError, JobError

_QUIET = {"RAY_DATA_LOG_LEVEL": "ERROR"}
_LOOPBACK = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
# Work has no room while an autoscaler starts nodes, and Ray Data kills its own actors when a run is stopped.
_NEEDLESS_WARNINGS = ("infeasible resource requests", "killed by `ray.kill`")
# A socket's path has at most 103 bytes. Ray adds up to 64 to our folder, whose name takes 14.
_LONGEST_PARENT = 25


@contextmanager
def ray_session(address: str | None = None) -> Iterator[None]:
    """Uses the caller's Ray if there is one, else `address` or the cluster that this job was submitted to."""
    if ray.is_initialized():
        yield
        return
    address = address or os.environ.get("RAY_ADDRESS")
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, _QUIET))
        stack.enter_context(_own_signals())
        stack.enter_context(_without_needless_warnings())
        if address:
            stack.callback(ray.shutdown)
            _join(address)
        else:
            folder = stack.enter_context(_temporary_folder())
            stack.enter_context(_in_own_process_groups())
            stack.callback(ray.shutdown, wait_for_processes=True)
            stack.enter_context(_on_loopback())
            _init("local", include_dashboard=False, _temp_dir=folder)
        yield


def is_private() -> bool:
    """Tells whether this process started its Ray, which then has no other job and gets no other node."""
    node = ray._private.worker.global_worker.node
    return bool(node and node.head)


def _temporary_folder() -> "tempfile.TemporaryDirectory[str]":
    """Holds a private Ray's sockets and logs. It is in /tmp where TMPDIR is too long for sockets."""
    parent = os.path.abspath(os.environ.get("RAY_TMPDIR") or tempfile.gettempdir())
    if len(os.fsencode(parent)) > _LONGEST_PARENT:
        parent = "/tmp"
    os.makedirs(parent, exist_ok=True)
    return tempfile.TemporaryDirectory(prefix="simp-", dir=parent, ignore_cleanup_errors=True)


@contextmanager
def _own_signals() -> Iterator[None]:
    """Puts the program's signal handlers back on exit, since Ray replaces them as it starts and ends."""
    is_main = threading.current_thread() is threading.main_thread()
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            if is_main and callable(handler := signal.getsignal(number)):
                stack.callback(signal.signal, number, handler)
        if is_main and callable(signal.getsignal(signal.SIGTERM)):
            stack.enter_context(mock.patch("ray._private.utils.set_sigterm_handler"))
        yield


@contextmanager
def _in_own_process_groups() -> Iterator[None]:
    """Gives each of Ray's services a process group, and kills those groups on exit.

    In our group, a signal to all of it, as `timeout` sends, would end Ray, and Ray this process without a
    word. A node that is still starting, or takes over a second to end, leaves its agents and workers running.
    Only on Linux does the kernel end the services with this process, so elsewhere they stay in our group.
    """
    if sys.platform != "linux":
        yield
        return

    def start(*arguments: Any, **options: Any) -> "subprocess.Popen[bytes]":
        service = subprocess.Popen(*arguments, **options, process_group=0)
        stack.callback(_kill_group, service)
        return service

    with (
        ExitStack() as stack,
        mock.patch("ray._private.services.ConsolePopen", start),
        # This keeps the workers in their node's group.
        mock.patch.dict(os.environ, RAY_process_group_cleanup_enabled="0"),
    ):
        yield


def _kill_group(leader: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()


def _join(address: str) -> None:
    if address.startswith(("http:", "https:", "ray:")):
        raise InputError(f"--address {address}: give the head's HOST:PORT or 'auto', or use `ray job submit`")
    try:
        _init(address)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise JobError(f"cannot join the Ray cluster at {address}: {error}") from error


def _init(address: str, **settings: Any) -> None:
    """Ray's core writes to standard error before it has read its log level. A failure is raised anyway."""
    with ExitStack() as stack:
        stack.enter_context(_own_signals())
        if "RAY_BACKEND_LOG_LEVEL" not in os.environ:
            # Its core logs errors even in a good run.
            stack.enter_context(mock.patch.dict(os.environ, RAY_BACKEND_LOG_LEVEL="fatal"))
            stack.enter_context(_without_standard_error())
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False, **settings)


@contextmanager
def _without_standard_error() -> Iterator[None]:
    saved = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


@contextmanager
def _without_needless_warnings() -> Iterator[None]:
    print_lines = ray._private.worker.print_to_stdstream

    def print_others(message: dict[str, Any], ignore_prefix: bool) -> None:
        if not any(part in line for part in _NEEDLESS_WARNINGS for line in message["lines"]):
            print_lines(message, ignore_prefix)

    with mock.patch("ray._private.worker.print_to_stdstream", print_others):
        yield


@contextmanager
def _on_loopback() -> Iterator[None]:
    interface = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    with (
        mock.patch.dict(os.environ, _LOOPBACK, GLOO_SOCKET_IFNAME=interface, NCCL_SOCKET_IFNAME=interface),
        # Ray read the variable for this when it was imported.
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # Without a dashboard, this process only gathers usage data, and for that it probes the cloud
        # metadata addresses even when reports are off. Ray has no switch for it.
        mock.patch("ray._private.services.start_api_server", return_value=(None, None)),
    ):
        yield


def root_cause(error: BaseException) -> BaseException:
    """The exception that our code raised in a worker, out of Ray's wrappers."""
    while True:
        failures = getattr(error, "worker_failures", None)
        inner = next(iter(failures.values())) if failures else getattr(error, "cause", None)
        inner = inner or getattr(error, "_base_exc", None) or getattr(error, "controller_failure", None)
        if not isinstance(inner, BaseException):
            return error
        error = inner
