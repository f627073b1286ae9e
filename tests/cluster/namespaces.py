"""Runs a command in a network of its own, where a stray connection goes nowhere."""

import os
import shutil
import subprocess
import sys

import pytest

_BRING_UP_LOOPBACK = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x49))
os.execvp(sys.argv[1], sys.argv[1:])
"""


def loopback_only(*command):
    """Gives the command inside a new network namespace, or skips the test where there can be none."""
    unshare = ["unshare", "--net"] if os.geteuid() == 0 else ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("needs network namespaces")
    return [*unshare, sys.executable, "-c", _BRING_UP_LOOPBACK, *map(str, command)]


def plain_environment():
    return {key: value for key, value in os.environ.items() if not key.startswith(("RAY_", "AWS_", "GLOO_"))}
