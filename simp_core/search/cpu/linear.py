"""A linear map in 8-bit integers, with a scale for each row of the input and of the weight."""

from collections.abc import Callable

import torch
from llvmlite.binding import get_host_cpu_features
from torch import Tensor

from simp_core.search.cpu import avx2
from simp_core.search.cpu.kernels import ZERO_POINT, Floats, quantise

Linear = Callable[[Floats], Floats]
# AVX2 adds two products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 63


def _quantise_weight(weight: Tensor) -> tuple[Tensor, Tensor]:
    scales = weight.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
    return (weight / scales[:, None]).round_().to(torch.int8), scales


def avx2_linear(weight: Tensor) -> Linear:
    whole, scales = (part.numpy() for part in _quantise_weight(weight))
    panels, offsets = avx2.pack(whole)
    return lambda x: avx2.multiply(*quantise(x), panels, offsets, scales)[: len(x)]


def onednn_linear(weight: Tensor) -> Linear:
    whole, scales = _quantise_weight(weight)
    packed = torch.ops.onednn.qlinear_prepack(whole, None), scales, torch.zeros(len(weight), dtype=torch.long)

    def linear(x: Floats) -> Floats:
        rows, row_scales = quantise(x)
        output: Floats = torch.ops.onednn.qlinear_pointwise.default(
            torch.from_numpy(rows), 1.0, ZERO_POINT, *packed, None, 1.0, 0, torch.float32, "none", [], ""
        ).numpy()
        output *= row_scales
        return output[: len(x)]

    return linear


def best_linear() -> Callable[[Tensor], Linear] | None:
    """oneDNN where it has instructions for 8-bit sums of products. None on a CPU without AVX2."""
    features = get_host_cpu_features()
    if (features.get("avx512vnni") or features.get("avxvnni")) and hasattr(
        torch.ops.onednn, "qlinear_prepack"
    ):
        return onednn_linear
    return avx2_linear if features.get("avx2") else None
