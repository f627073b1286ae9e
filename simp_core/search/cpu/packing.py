"""A T5 model's weights in 8 bits, laid out in one way for every processor, so that workers can share them."""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from simp_core.io.cache import Arrays

# Raise this with any change to what `pack` gives, or to how `read_model` merges weights.
VERSION = 1
PANEL = 16
ZERO_POINT = 128
# AVX2 adds two products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 63
_PREFIX = "backbone."
_OUTPUT, _MIXED = "backbone.output", "backbone.mixed_values"


class Matrix(NamedTuple):
    """`panels` are bytes in the order in which they are read: [outputs / PANEL, inputs / 4, PANEL, 4], with
    each four as one word. Zeros fill up the last pair of panels. `starts` undo the input's zero point."""

    panels: NDArray[np.int32]
    starts: NDArray[np.int32]
    scales: NDArray[np.float32]
    outputs: NDArray[np.int64]


def pack_matrix(weight: Tensor) -> Matrix:
    """Takes [outputs, inputs], and gives each output a scale of its own."""
    padded = F.pad(weight, (0, 0, 0, -len(weight) % (2 * PANEL)))
    scales = padded.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
    whole = (padded / scales[:, None]).round_().to(torch.int8)
    panels = whole.view(torch.int32).view(len(whole) // PANEL, PANEL, -1).transpose(1, 2)
    starts = whole.sum(1, dtype=torch.int32) * -ZERO_POINT
    return Matrix(panels.contiguous().numpy(), starts.numpy(), scales.numpy(), np.array([len(weight)]))


def matrix_at(arrays: Mapping[str, NDArray[Any]], name: str) -> Matrix:
    return Matrix(*(arrays[f"{name}.{field}"] for field in Matrix._fields))


def pack(arrays: Arrays) -> Arrays:
    """Takes all of a model's arrays. No float copy of a layer's matrix is left.

    The embedding stays in float32: rounding it would change the 8-bit inputs of every layer.
    """
    matrices = {name.removesuffix(".weight"): own for name, own in arrays.items() if _is_matrix(name, own)}
    packed = {name: own for name, own in arrays.items() if not _is_matrix(name, own)}
    projection = arrays["backbone.projection"]
    matrices[_OUTPUT] = projection[arrays["shortlist"]] if "shortlist" in arrays else projection
    for name, weight in matrices.items():
        matrix = pack_matrix(as_tensor(weight))
        packed |= {f"{name}.{field}": part for field, part in matrix._asdict().items()}
    packed["backbone.projection"] = as_tensor(projection).half().numpy()
    if "memory.mix" in arrays:
        # The read is linear in the values, so mixing them now saves a product at every step.
        packed[_MIXED] = F.linear(as_tensor(arrays["memory.values"]), as_tensor(arrays["memory.mix"])).numpy()
    return packed


def is_packed(arrays: Arrays) -> bool:
    return f"{_OUTPUT}.panels" in arrays


def unpack(arrays: Arrays) -> Arrays:
    """Gives the rounded weights as float32, for a worker with a GPU or without AVX2."""
    names = {name.removesuffix(".panels") for name in arrays if name.endswith(".panels")}
    plain = {name: own for name, own in arrays.items() if name.rpartition(".")[0] not in names}
    plain.pop(_MIXED, None)
    plain["backbone.projection"] = arrays["backbone.projection"].astype(np.float32)
    for name in names - {_OUTPUT}:
        panels, _, scales, [outputs] = matrix_at(arrays, name)
        whole = np.ascontiguousarray(panels.transpose(0, 2, 1)).view(np.int8).reshape(len(scales), -1)
        plain[f"{name}.weight"] = whole[:outputs] * scales[:outputs, None]
    return plain


def as_tensor(array: NDArray[Any]) -> Tensor:
    """Gives a view of an array that may be read-only. Inference never writes to weights."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The given NumPy array is not writable")
        return torch.from_numpy(array)


def _is_matrix(name: str, array: NDArray[Any]) -> bool:
    return name.startswith(_PREFIX) and name.endswith(".weight") and array.ndim == 2
