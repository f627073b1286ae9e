"""Gives a model the fastest form that this machine can run. Plain float32 is the reference."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import nn

from simp_core.io.cache import Arrays, cached_arrays
from simp_core.model.backbones.adapters import AdaptedLinear
from simp_core.model.backbones.t5 import T5, T5Shape
from simp_core.model.backbones.transformer import Transformer
from simp_core.model.building import ModelParts
from simp_core.model.folder import Weights, read_model
from simp_core.model.network import Model, Source
from simp_core.search.cpu import packing
from simp_core.search.steps import Steps, TorchSteps


def read_fastest(name: str) -> ModelParts:
    """Reads a model for inference. Where this machine runs it in 8 bits, the parts hold only those."""
    return read_model(name, _for_this_machine)


def _for_this_machine(weights: Weights) -> Arrays:
    if not _runs_in_8_bits(weights.shape):
        return weights.read()
    if weights.digest is None:
        return packing.pack(weights.read())
    key = [str(packing.VERSION), weights.digest()]
    return cached_arrays("weights", key, lambda: packing.pack(weights.read()))


def assemble_fastest(parts: ModelParts) -> Model:
    """The parts may have been read on another kind of machine, such as a cluster's head."""
    if not packing.is_packed(parts.arrays):
        return fastest(parts.assemble())
    if not _runs_in_8_bits(parts.shape):
        return fastest(replace(parts, arrays=packing.unpack(parts.arrays)).assemble())
    from simp_core.search.cpu.t5 import Int8T5

    assert parts.shape
    return parts.assemble(Int8T5(parts.shape, parts.arrays))


def fastest(model: Model) -> Model:
    if torch.cuda.is_available():
        model = model.to("cuda")
        return in_bfloat16(model) if torch.cuda.is_bf16_supported(including_emulation=False) else model
    if isinstance(model.backbone, T5) and _runs_in_8_bits(model.backbone.shape):
        from simp_core.search.cpu.t5 import Int8T5

        arrays = {name: weight.numpy() for name, weight in model.state_dict().items()}
        model.backbone = Int8T5(model.backbone.shape, packing.pack(arrays))
    return model


def _runs_in_8_bits(shape: T5Shape | None) -> bool:
    if shape is None or torch.cuda.is_available():
        return False
    from simp_core.search.cpu.instructions import SUPPORTED  # Numba takes a while to import.

    return SUPPORTED and not any(size % 8 for size in (shape.width, shape.inner_width, shape.head_width))


def in_bfloat16(model: Model) -> Model:
    """Halves only a Transformer's matrices: the sums between its layers stay in float32. A T5 overflows in
    float16."""
    if isinstance(model.backbone, T5 | Transformer):
        for module in model.backbone.modules():
            if isinstance(module, AdaptedLinear | nn.Linear):
                module.to(torch.bfloat16)
    return model


def precision_of(model: Model) -> torch.autocast:
    halved = any(value.dtype == torch.bfloat16 for value in model.parameters())
    return torch.autocast(model.device.type, torch.bfloat16, enabled=halved)


def start_steps(model: Model, sources: Sequence[Source]) -> Steps:
    if not model.backbone.is_in_8_bits:
        return TorchSteps(model, sources)
    from simp_core.search.cpu.run import Int8Steps

    return Int8Steps(model, sources)
