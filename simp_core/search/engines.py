"""Gives a model the fastest engine that this machine has.

torch takes seconds and 200 MB to import, so it is left out where a T5 runs in 8 bits.
"""

import sys
from dataclasses import replace
from pathlib import Path

from simp_core.io.cache import Arrays, cached_arrays
from simp_core.model.backbones.pretrained import T5Shape
from simp_core.model.folder import Weights, read_model
from simp_core.model.parts import ModelParts
from simp_core.search.cpu import packing
from simp_core.search.steps import Engine

# Those of NVIDIA, of WSL and of AMD.
_GPU_DEVICES = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")


def read_fastest(name: str) -> ModelParts:
    """Reads a model for inference. Where this machine runs it in 8 bits, the parts hold only those."""
    return read_model(name, _for_this_machine)


def _for_this_machine(weights: Weights) -> Arrays:
    shape = weights.shape
    if not (shape and _runs_in_8_bits(shape)):
        return weights.read()
    if weights.digest is None:
        return packing.pack(weights.read(), shape)
    key = [str(packing.VERSION), weights.digest()]
    return cached_arrays("weights", key, lambda: packing.pack(weights.read(), shape))


def fastest(parts: ModelParts) -> Engine:
    """The parts may have been read on another kind of machine, such as a cluster's head."""
    is_packed = packing.is_packed(parts.arrays)
    if parts.shape and _runs_in_8_bits(parts.shape):
        from simp_core.search.cpu.run import Int8Engine

        return Int8Engine(
            parts if is_packed else replace(parts, arrays=packing.pack(parts.arrays, parts.shape))
        )
    from simp_core.search.torch_engine import TorchEngine, on_best_device

    plain = replace(parts, arrays=packing.unpack(parts.arrays)) if is_packed else parts
    return TorchEngine(on_best_device(plain.assemble()))


def _runs_in_8_bits(shape: T5Shape) -> bool:
    if _has_gpu():
        return False
    from simp_core.search.cpu.instructions import SUPPORTED  # Numba takes a while to import.

    return SUPPORTED and not any(size % 8 for size in (shape.width, shape.inner_width, shape.head_width))


def _has_gpu() -> bool:
    if sys.platform == "linux" and not any(Path(device).exists() for device in _GPU_DEVICES):
        return False
    import torch

    return torch.cuda.is_available()
