"""Reads and writes safetensors files."""

import safetensors.torch
from safetensors import SafetensorError
from torch import Tensor

from simp_core.errors import InputError
from simp_core.io import storage


def read_tensors(path: str) -> dict[str, Tensor]:
    """A safetensors file, with its floats as float32."""
    try:
        with storage.reading(path):
            if storage.is_remote(path):
                tensors = safetensors.torch.load(storage.read_bytes(path))
            else:
                tensors = safetensors.torch.load_file(path)
    except SafetensorError as error:
        raise InputError(f"{path}: is damaged: {error}") from None
    return {
        name: tensor.float() if tensor.is_floating_point() else tensor for name, tensor in tensors.items()
    }


def write_tensors(path: str, tensors: dict[str, Tensor]) -> None:
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    storage.write_bytes(path, safetensors.torch.save(plain))
