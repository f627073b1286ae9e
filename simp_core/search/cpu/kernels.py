"""What lies between the matrix products, compiled by Numba.

Each row is computed alone and in a fixed order. Rounding to 8 bits would turn a difference in the last digit
into another output, so nothing less keeps batch mates from changing one.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

from simp_core.search.cpu.instructions import (
    CACHE_LINE,
    TARGET,
    add_weighted,
    dot,
    half_bits,
    larger,
    prefetch,
)

Floats = NDArray[np.float32]
Halves = NDArray[np.uint16]
"""The bits of float16, which Numba lacks."""
Indices = NDArray[np.int64]
_Function = TypeVar("_Function", bound=Callable[..., Any])
_LARGEST_HALF = 65504
# Slots are fetched this far ahead, since they lie scattered in memory.
_AHEAD = 2
_f = np.float32
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_BUILD = f"{zlib.crc32(TARGET.encode() + _SOURCES):08x}"


def compiled(function: _Function) -> _Function:
    options: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "nogil": True}
    # Numba names its cache files after the function. Machines that share a folder must not write the same
    # ones, and it would not notice a change in the files whose code is inlined here.
    function.__qualname__ += f"_{_BUILD}"
    machine_code: _Function
    try:
        machine_code = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder for the cache can be written.
        machine_code = numba.njit(**options)(function)
    return machine_code


def inlined(function: _Function) -> _Function:
    """For what a `compiled` function calls. With machine code of its own it would exist twice, summing in
    two orders, and which of them ran would depend on whether the caller came from the cache."""
    part: _Function = numba.njit(inline="always")(function)
    return part


class Reach(NamedTuple):
    """Row i attends to the `counts[i]` slots that `slots[groups[i]]` begins with, from its `places[i]`."""

    slots: Indices
    groups: Indices
    counts: Indices
    places: Indices


@inlined
def exp(x: np.float32) -> np.float32:
    """A polynomial, which unlike the C library's function can be vectorised."""
    y = min(max(x, _f(-24)), _f(24)) * _f(1 / 32)
    y = _f(1) + y * (_f(1) + y * (_f(1 / 2) + y * (_f(1 / 6) + y * (_f(1 / 24) + y * _f(1 / 120)))))
    for _ in range(5):
        y *= y
    return y


@inlined
def largest(x: Floats) -> np.float32:
    top: np.float32 = x[0]
    for i in range(len(x)):
        top = larger(top, x[i])
    return top


@compiled
def store(heads: Floats, entries: Halves) -> None:
    """Writes the last two parts of [rows, parts, heads, head width], the keys and values, in float16."""
    for row in range(len(heads)):
        values, bits = heads[row, -2:].reshape(-1), entries[row].reshape(-1)
        for i in range(len(bits)):
            bits[i] = half_bits(-larger(-larger(values[i], _f(-_LARGEST_HALF)), _f(-_LARGEST_HALF)))


@compiled
def normalise(x: Floats, weight: Floats, epsilon: float) -> Floats:
    output = np.empty_like(x)
    for row in range(len(x)):
        squares = _f(0)
        for i in range(x.shape[1]):
            squares += x[row, i] * x[row, i]
        factor = _f(1 / np.sqrt(squares / x.shape[1] + epsilon))
        for i in range(x.shape[1]):
            output[row, i] = x[row, i] * factor * weight[i]
    return output


@compiled
def gate(x: Floats) -> Floats:
    """GELU of each row's first half, times its second."""
    width = x.shape[1] // 2
    output = np.empty((len(x), width), np.float32)
    for row in range(len(x)):
        gates, values = x[row, :width], x[row, width:]
        for i in range(width):
            g = gates[i]
            output[row, i] = g * values[i] / (_f(1) + exp(_f(-1.5957691) * (g + _f(0.044715) * g * g * g)))
    return output


def attend(queries: Floats, entries: Halves, reach: Reach, bias: Floats) -> Floats:
    """`queries` are [rows, 1 or more, heads, head width], of which the first part is read, and `entries`
    [slots, 2, heads, head width]. `bias` is [distances, heads], with the distance 0 in the middle."""
    # A tuple's length is part of its type, which makes the head width a constant of the machine code.
    return _attend(queries, entries, *reach, bias, (0,) * (queries.shape[-1] // 8))


@compiled
def _attend(
    queries: Floats,
    entries: Halves,
    all_slots: Indices,
    groups: Indices,
    counts: Indices,
    places: Indices,
    bias: Floats,
    eighths: tuple[int, ...],
) -> Floats:
    rows, _, heads, width = queries.shape
    output = np.zeros((rows, heads * width), np.float32)
    weights = np.empty((heads, all_slots.shape[1]), np.float32)
    start, size = entries.ctypes.data, entries.strides[0]
    for row in range(rows):
        slots, count, first = all_slots[groups[row]], counts[row], len(bias) // 2 - places[row]
        query = queries.ctypes.data + row * queries.strides[0]
        sums = output.ctypes.data + row * output.strides[0]
        for j in range(count):
            for line in range(0, size, CACHE_LINE):
                prefetch(start + slots[min(j + _AHEAD, count - 1)] * size + line)
            keys, distance = start + slots[j] * size, min(max(first + j, 0), len(bias) - 1)
            for head in range(heads):
                score = dot(query + 4 * width * head, keys + 2 * width * head, eighths)
                weights[head, j] = score + bias[distance, head]
        for head in range(heads):
            _softmax(weights[head, :count])
        for j in range(count):
            values = start + slots[j] * size + size // 2
            for head in range(heads):
                weight = weights[head, j]
                if weight > _f(1e-4):
                    add_weighted(sums + 4 * width * head, values + 2 * width * head, weight, eighths)
    return output


@inlined
def _softmax(x: Floats) -> None:
    top, total = largest(x), _f(0)
    for i in range(len(x)):
        x[i] = exp(x[i] - top)
        total += x[i]
    for i in range(len(x)):
        x[i] /= total
