"""A linear map in 8-bit integers, with a scale for each row of the input and of the weight.

The libraries repack the weight, or look up a plan, at every call, which costs more than a small product.
"""

import numpy as np
from numpy.typing import NDArray

from simp_core.search.cpu.instructions import COLUMNS, ROWS, tile
from simp_core.search.cpu.kernels import Floats, compiled, inlined
from simp_core.search.cpu.packing import ZERO_POINT, Matrix

_CACHED_ROWS = 128
_f = np.float32


class Linear:
    def __init__(self, matrix: Matrix) -> None:
        self._packed, self._outputs = matrix[:3], int(matrix.outputs[0])

    def __call__(self, x: Floats) -> Floats:
        return np.ascontiguousarray(self.with_room(x, 0)[:, : self._outputs])

    def with_room(self, x: Floats, columns: int) -> Floats:
        """Gives rows that begin with the outputs and have at least this many columns."""
        return _multiply(x, *self._packed, columns + -columns % COLUMNS)[: len(x)]


@inlined
def _quantise(x: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Each row as bytes around the zero point, and its scale. Rows with the scale 0 fill up the last tile."""
    rows = -(-len(x) // ROWS) * ROWS
    output, scales = np.empty((rows, x.shape[1]), np.uint8), np.zeros(rows, np.float32)
    # The largest magnitude has the largest bits, and a maximum of integers can be vectorised.
    bits, top = x.view(np.int32), np.empty(1, np.int32)
    for row in range(len(x)):
        most = np.int32(0)
        for i in range(x.shape[1]):
            most = max(most, np.int32(bits[row, i] & 0x7FFFFFFF))
        top[0] = most
        scales[row] = max(top.view(np.float32)[0], _f(1e-12)) / _f(127)
        factor = _f(1) / scales[row]
        for i in range(x.shape[1]):
            output[row, i] = np.int32(x[row, i] * factor + _f(ZERO_POINT + 0.5))
    return output, scales


@compiled
def _multiply(
    x: Floats, panels: NDArray[np.int32], starts: NDArray[np.int32], scales: Floats, room: int
) -> Floats:
    whole, row_scales = _quantise(x)
    (rows, inputs), outputs = whole.shape, len(scales)
    columns = max(outputs, room)
    output = np.empty((rows, columns), np.float32)
    for block in range(0, rows, _CACHED_ROWS):
        for first in range(0, outputs, COLUMNS):
            for top in range(block, min(block + _CACHED_ROWS, rows), ROWS):
                tile(
                    whole.ctypes.data + top * inputs,
                    inputs,
                    panels.ctypes.data + first * inputs,
                    starts.ctypes.data + 4 * first,
                    (row_scales.ctypes.data + 4 * top, scales.ctypes.data + 4 * first),
                    output.ctypes.data + 4 * (top * columns + first),
                    columns,
                )
    return output
