"""A T5 model's weights in 8 bits, laid out in one way for every processor, so that workers can share them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simp_core.io.cache import Arrays
from simp_core.model.backbones.pretrained import T5Shape

# Raise this with any change to what `pack` gives, or to how `read_model` merges weights.
VERSION = 2
PANEL = 16
ZERO_POINT = 128
# Of every GROUP inputs, AVX2 adds the products of the first, second, fifth and sixth in 16 bits, and those
# of the others too. Such a sum's weights of one sign may add up to _LARGEST_LOAD.
GROUP = 8
_LARGEST_LOAD = 127
_PREFIX = "backbone."
_HALVED = "backbone.embedding", "backbone.projection"
_STACKS = "backbone.encoder", "backbone.decoder"
_OUTPUT, _MIXED = "backbone.output", "backbone.mixed_values"


class Matrix(NamedTuple):
    """`panels` are bytes in the order in which they are read: [outputs / PANEL, inputs / 4, PANEL, 4], with
    each four as one word. Zeros fill up the last pair of panels. `starts` undo the input's zero point."""

    panels: NDArray[np.int32]
    starts: NDArray[np.int32]
    scales: NDArray[np.float32]
    outputs: NDArray[np.int64]


def pack_matrix(weight: NDArray[np.float32]) -> Matrix:
    """Takes [outputs, inputs], and gives each output a scale of its own."""
    padded = np.pad(weight, ((0, -len(weight) % (2 * PANEL)), (0, 0)))
    # Rounding adds up to a half to each of the four weights.
    scales = _loads(padded).clip(min=1e-12) / (_LARGEST_LOAD - 2)
    whole = np.rint(padded / scales[:, None]).astype(np.int8)
    panels = whole.view(np.int32).reshape(len(whole) // PANEL, PANEL, -1).transpose(0, 2, 1)
    starts = whole.sum(1, dtype=np.int32) * -ZERO_POINT
    return Matrix(np.ascontiguousarray(panels), starts, scales, np.array([len(weight)]))


def _loads(weight: NDArray[np.float32]) -> NDArray[np.float32]:
    """Gives for each output the largest sum of weights of one sign that are added in 16 bits."""
    words = weight.reshape(len(weight), -1, 2, 4)
    loads = np.zeros(len(weight), np.float32)
    for signed in words.clip(min=0), -words.clip(max=0):
        places = signed[:, :, 0] + signed[:, :, 1]
        loads = np.maximum(loads, (places[..., ::2] + places[..., 1::2]).max((1, 2)))
    return loads


def matrix_at(arrays: Mapping[str, NDArray[Any]], name: str) -> Matrix:
    return Matrix(*(arrays[f"{name}.{field}"] for field in Matrix._fields))


def pack(arrays: Arrays, shape: T5Shape) -> Arrays:
    """Takes all of a model's arrays. No float copy of a layer's matrix is left."""
    matrices = {name.removesuffix(".weight"): own for name, own in arrays.items() if _is_matrix(name, own)}
    packed = {name: own for name, own in arrays.items() if not _is_matrix(name, own)}
    projection = arrays["backbone.projection"]
    matrices[_OUTPUT] = projection[arrays["shortlist"]] if "shortlist" in arrays else projection
    for name, weight in matrices.items():
        matrix = pack_matrix(weight)
        packed |= {f"{name}.{field}": part for field, part in matrix._asdict().items()}
    packed |= {name: arrays[name].astype(np.float16) for name in _HALVED}
    if "memory.mix" in arrays:
        # The read is linear in the values, so mixing them now saves a product at every step.
        packed[_MIXED] = arrays["memory.values"] @ arrays["memory.mix"].T
    for stack in _STACKS:
        packed[f"{stack}.bias"] = arrays[f"{stack}.positions"][_buckets(shape, causal=stack == _STACKS[1])]
    return packed


def _buckets(shape: T5Shape, *, causal: bool) -> NDArray[np.int64]:
    """Gives the bucket of each distance, with 0 in the middle. Those at a bucket's edge depend on the last
    digit of a logarithm, so they are taken from the reference."""
    import torch

    from simp_core.model.backbones.t5 import position_buckets

    ahead = torch.arange(-shape.max_distance, shape.max_distance + 1)
    return position_buckets(ahead, shape, causal=causal).numpy()


def is_packed(arrays: Arrays) -> bool:
    return f"{_OUTPUT}.panels" in arrays


def unpack(arrays: Arrays) -> Arrays:
    """Gives the rounded weights as float32, for a worker with a GPU or without AVX2."""
    names = {name.removesuffix(".panels") for name in arrays if name.endswith(".panels")}
    plain = {name: own for name, own in arrays.items() if name.rpartition(".")[0] not in names}
    for name in _MIXED, *(f"{stack}.bias" for stack in _STACKS):
        plain.pop(name, None)
    plain |= {name: arrays[name].astype(np.float32) for name in _HALVED}
    for name in names - {_OUTPUT}:
        panels, _, scales, [outputs] = matrix_at(arrays, name)
        whole = np.ascontiguousarray(panels.transpose(0, 2, 1)).view(np.int8).reshape(len(scales), -1)
        plain[f"{name}.weight"] = whole[:outputs] * scales[:outputs, None]
    return plain


def _is_matrix(name: str, array: NDArray[Any]) -> bool:
    return name.startswith(_PREFIX) and name.endswith(".weight") and array.ndim == 2
