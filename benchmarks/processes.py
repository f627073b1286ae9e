"""The peak memory of a command and the Ray processes that it starts. Needs Linux."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Peaks:
    """In MB. A process's figure is its heap, without the libraries and Ray objects that it maps. In `total`,
    pages that processes share count once."""

    driver: int = 0
    actor: int = 0
    task: int = 0
    total: int = 0


def watch(command: list[str]) -> Peaks:
    run, peaks = subprocess.Popen(command, start_new_session=True), Peaks()
    while run.poll() is None:
        total = 0
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError, IndexError):
                if os.getsid(int(process.name)) != run.pid:
                    continue
                usage, title = (process / "smaps_rollup").read_text(), (process / "cmdline").read_text()
                total += _megabytes(usage, "Pss:")
                heap = _megabytes(usage, "Anonymous:")
                if int(process.name) == run.pid:
                    peaks.driver = max(peaks.driver, heap)
                elif "_Actor" in title:
                    peaks.actor = max(peaks.actor, heap)
                elif title.startswith("ray::_call"):
                    peaks.task = max(peaks.task, heap)
        peaks.total = max(peaks.total, total)
        time.sleep(1)
    if run.returncode:
        sys.exit("the run failed")
    return peaks


def _megabytes(usage: str, key: str) -> int:
    return int(usage.split(key)[1].split()[0]) * 1024 // 10**6
