"""What lies between the matrix products, compiled by Numba.

Each row is computed alone and in a fixed order. Rounding to 8 bits would turn a difference in the last digit
into another output, so nothing less keeps batch mates from changing one.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]
_Function = TypeVar("_Function", bound=Callable[..., Any])
ZERO_POINT = 128
# A matrix product takes this many rows at once.
ROWS = 4
_f = np.float32


def compiled(function: _Function) -> _Function:
    options: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "nogil": True}
    machine_code: _Function
    try:
        machine_code = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder for the cache can be written.
        machine_code = numba.njit(**options)(function)
    return machine_code


class Reach(NamedTuple):
    """Row i attends to the `counts[i]` slots that `slots[groups[i]]` begins with, from its `places[i]`."""

    slots: Indices
    groups: Indices
    counts: Indices
    places: Indices


@compiled
def _exp(x: np.float32) -> np.float32:
    """A polynomial, which unlike the C library's function can be vectorised."""
    y = min(max(x, _f(-24)), _f(24)) * _f(1 / 32)
    y = _f(1) + y * (_f(1) + y * (_f(1 / 2) + y * (_f(1 / 6) + y * (_f(1 / 24) + y * _f(1 / 120)))))
    for _ in range(5):
        y *= y
    return y


@compiled
def quantise(x: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Each row as bytes around ZERO_POINT, and its scale. Rows with the scale 0 fill up to ROWS."""
    rows = -(-len(x) // ROWS) * ROWS
    output, scales = np.empty((rows, x.shape[1]), np.uint8), np.zeros((rows, 1), np.float32)
    # The largest magnitude has the largest bits, and a maximum of integers can be vectorised.
    bits, top = x.view(np.int32), np.empty(1, np.int32)
    for row in range(len(x)):
        most = np.int32(0)
        for i in range(x.shape[1]):
            most = max(most, np.int32(bits[row, i] & 0x7FFFFFFF))
        top[0] = most
        scales[row] = max(top.view(np.float32)[0], _f(1e-12)) / _f(127)
        factor = _f(1) / scales[row, 0]
        for i in range(x.shape[1]):
            output[row, i] = np.int32(x[row, i] * factor + _f(ZERO_POINT + 0.5))
    return output, scales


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
            output[row, i] = g * values[i] / (_f(1) + _exp(_f(-1.5957691) * (g + _f(0.044715) * g * g * g)))
    return output


@compiled
def attend(queries: Floats, entries: Floats, reach: Reach, bias: Floats) -> Floats:
    """`queries` are [rows, 1 or more, heads, head width], of which the first part is read, and `entries`
    [slots, 2 or more, heads, head width], of which the last two are. `bias` is [heads, distances], with the
    distance 0 in the middle."""
    rows, _, heads, width = queries.shape
    key, value = entries.shape[1] - 2, entries.shape[1] - 1
    output = np.zeros((rows, heads, width), np.float32)
    weights = np.empty((heads, reach.slots.shape[1]), np.float32)
    for row in range(rows):
        slots, count = reach.slots[reach.groups[row]], reach.counts[row]
        first = bias.shape[1] // 2 - reach.places[row]
        for j in range(count):
            slot, distance = slots[j], min(max(first + j, 0), bias.shape[1] - 1)
            for head in range(heads):
                score = _f(0)
                for i in range(width):
                    score += queries[row, 0, head, i] * entries[slot, key, head, i]
                weights[head, j] = score + bias[head, distance]
        for head in range(heads):
            _softmax(weights[head, :count])
        for j in range(count):
            slot = slots[j]
            for head in range(heads):
                weight = weights[head, j]
                if weight > _f(1e-4):
                    for i in range(width):
                        output[row, head, i] += weight * entries[slot, value, head, i]
    return output.reshape(rows, heads * width)


@compiled
def _softmax(x: Floats) -> None:
    top, total = x[0], _f(0)
    for i in range(len(x)):
        top = max(top, x[i])
    for i in range(len(x)):
        x[i] = _exp(x[i] - top)
        total += x[i]
    for i in range(len(x)):
        x[i] /= total
