"""Joins a Ray cluster, or starts a private one that stays on this machine."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest import mock

import ray

from simp_core.errors import InputError, JobError

_QUIET = {"RAY_DATA_LOG_LEVEL": "ERROR"}
_LOOPBACK = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


@contextmanager
def ray_session(address: str | None = None) -> Iterator[None]:
    """Uses the caller's Ray if there is one, else `address` or the cluster that this job was submitted to."""
    if ray.is_initialized():
        yield
        return
    address = address or os.environ.get("RAY_ADDRESS")
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(os.environ, _QUIET))
        stack.callback(ray.shutdown)
        if address:
            _join(address)
        else:
            stack.enter_context(_on_loopback())
            ray.init(
                address="local", include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False
            )
        yield


def _join(address: str) -> None:
    if address.startswith(("http:", "https:", "ray:")):
        raise InputError(f"--address {address}: give the head's HOST:PORT or 'auto', or use `ray job submit`")
    try:
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
        raise JobError(f"cannot join the Ray cluster at {address}: {error}") from error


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
