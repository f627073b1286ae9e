"""TensorBoard curves of a run, which may lie on S3."""

import tempfile
from collections.abc import Mapping
from pathlib import Path

from tensorboardX import SummaryWriter

from simp_core.io import storage


class Curves:
    """One event file for each checkpoint, so that steps that a resumed run repeats stand only once."""

    def __init__(self, output: str) -> None:
        self._folder = storage.join(output, "tensorboard")
        self._events: list[Mapping[str, float]] = []

    def add(self, event: Mapping[str, float]) -> None:
        self._events.append(event)

    def save(self, step: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            with SummaryWriter(folder) as writer:
                for event in self._events:
                    for name in sorted(event.keys() - {"step"}):
                        writer.add_scalar(name, event[name], int(event["step"]))
            [file] = Path(folder).iterdir()
            storage.write_bytes(
                storage.join(self._folder, f"events.out.tfevents.{step:010d}"), file.read_bytes()
            )
        self._events.clear()
