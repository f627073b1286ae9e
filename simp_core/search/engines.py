"""Gives a model the fastest form that this machine can run. Plain float32 is the reference, and what a
backbone from scratch keeps."""

import torch

from simp_core.model.backbones.adapters import AdaptedLinear
from simp_core.model.backbones.t5 import T5
from simp_core.model.network import Model


def fastest(model: Model) -> Model:
    if torch.cuda.is_available():
        model = model.to("cuda")
        return in_bfloat16(model) if torch.cuda.is_bf16_supported(including_emulation=False) else model
    if isinstance(model.backbone, T5):
        from simp_core.search.cpu.t5 import tuned  # Numba takes a while to import.

        model.backbone = tuned(model.backbone)
    return model


def in_bfloat16(model: Model) -> Model:
    """Only a T5's matrices: the sums between its layers stay in float32. It overflows in float16."""
    for module in model.modules():
        if isinstance(module, AdaptedLinear):
            module.to(torch.bfloat16)
    return model


def precision_of(model: Model) -> torch.autocast:
    halved = any(value.dtype == torch.bfloat16 for value in model.parameters())
    return torch.autocast(model.device.type, torch.bfloat16, enabled=halved)
