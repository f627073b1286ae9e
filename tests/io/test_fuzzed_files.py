"""A damaged file gives a result or a SimpError, and nothing else."""

import os
import subprocess
import sys

import fuzzing
import pytest


def fuzz(folder, cases, seconds, *readers):
    command = [sys.executable, fuzzing.__file__, str(folder), str(cases), str(seconds), *readers]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr[-5000:]
    return {reader: int(count) for reader, count in map(str.split, run.stdout.splitlines())}


def test_every_reader_takes_a_few_damaged_files(tmp_path):
    assert fuzz(tmp_path, 60, "inf", *fuzzing.READERS) == dict.fromkeys(fuzzing.READERS, 60)


@pytest.mark.thorough
@pytest.mark.parametrize("reader", fuzzing.READERS)
def test_a_reader_takes_damaged_files_for_minutes(tmp_path, reader):
    assert fuzz(tmp_path, 10**9, os.environ.get("SIMP_FUZZ_SECONDS", "600"), reader)[reader] > 0
