"""How the workers of a training run find each other."""

import uuid
from dataclasses import dataclass
from typing import Any

import ray
from ray.train.torch import TorchConfig
from ray.train.torch.config import _setup_torch_process_group, _TorchBackend


def torch_config(folder: str) -> TorchConfig:
    """On loopback they meet through a file in `folder`: torch's TCP store listens on every interface and
    asks the name server who its peers are."""
    on_loopback = ray.util.get_node_ip_address().startswith("127.")
    return _FileConfig(folder=folder) if on_loopback else TorchConfig()


@dataclass
class _FileConfig(TorchConfig):
    folder: str = ""

    @property
    def backend_cls(self) -> type[_TorchBackend]:
        return _FileBackend


class _FileBackend(_TorchBackend):
    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        backend = "nccl" if worker_group.get_resources_per_worker().get("GPU") else "gloo"
        url, size = f"file://{backend_config.folder}/{uuid.uuid4().hex}", len(worker_group)
        ray.get(
            [
                worker_group.execute_single_async(rank, _setup_torch_process_group, backend, rank, size, url)
                for rank in range(size)
            ]
        )
