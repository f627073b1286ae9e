"""An 8-bit matrix product for AVX2. The libraries repack the weight at every call there, which costs as much
as multiplying 25 rows; this one takes it packed."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from simp_core.search.cpu.kernels import ROWS, ZERO_POINT, Floats, compiled

COLUMNS = 16
_CACHED_ROWS = 128


def pack(weight: NDArray[np.int8]) -> tuple[NDArray[np.int8], NDArray[np.int32]]:
    """[outputs, inputs] -> [outputs / 16, inputs / 4, 16, 4], and what the zero point adds to each output."""
    panels = weight.view(np.int32).reshape(len(weight) // COLUMNS, COLUMNS, -1).transpose(0, 2, 1)
    return np.ascontiguousarray(panels).view(np.int8), weight.sum(1, dtype=np.int32) * ZERO_POINT


def _write_tile(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    """The machine code of `_tile`. Its sums stay in eight registers while it walks along the inputs."""
    x, inputs, panel, output = arguments
    byte, short, word = (ir.VectorType(ir.IntType(bits), 256 // bits) for bits in (8, 16, 32))

    def at(address: Any, kind: Any, *offsets: Any) -> Any:
        for offset in offsets:
            address = builder.add(address, offset)
        return builder.inttoptr(address, kind.as_pointer())

    def add_pairs_of_products(name: str, kind: Any, *factors: Any) -> Any:
        shape = ir.FunctionType(kind, [factor.type for factor in factors])
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), factors)

    number, ones, zeros = inputs.type, short([1] * 16), word([0] * 8)
    sums = [cgutils.alloca_once_value(builder, zeros) for _ in range(2 * ROWS)]
    with cgutils.for_range_slice(builder, number(0), inputs, number(4)) as (place, _):
        start = builder.mul(place, number(COLUMNS))
        halves = [builder.load(at(panel, byte, start, number(half)), align=1) for half in (0, 32)]
        for row in range(ROWS):
            four = builder.load(at(x, word.element, builder.mul(inputs, number(row)), place), align=1)
            spread = builder.shuffle_vector(builder.insert_element(zeros, four, number(0)), zeros, zeros)
            for half, total in zip(halves, sums[2 * row :], strict=False):
                pairs = add_pairs_of_products(
                    "llvm.x86.avx2.pmadd.ub.sw", short, builder.bitcast(spread, byte), half
                )
                fours = add_pairs_of_products("llvm.x86.avx2.pmadd.wd", word, pairs, ones)
                builder.store(builder.add(builder.load(total), fours), total)
    for index, total in enumerate(sums):
        builder.store(builder.load(total), at(output, word, number(32 * index)), align=1)


def _tile_types(context: Any, x: Any, inputs: Any, panel: Any, output: Any) -> Any:
    return numba.void(*[numba.intp] * 4), _write_tile


# ROWS rows times one panel, given by their addresses, into [ROWS, COLUMNS] integers.
_tile = intrinsic(_tile_types)


@compiled
def multiply(
    x: NDArray[np.uint8],
    row_scales: Floats,
    panels: NDArray[np.int8],
    offsets: NDArray[np.int32],
    scales: Floats,
) -> Floats:
    output, tile = np.empty((len(x), len(scales)), np.float32), np.empty((ROWS, COLUMNS), np.int32)
    inputs = x.shape[1]
    for block in range(0, len(x), _CACHED_ROWS):
        for first in range(0, len(scales), COLUMNS):
            for top in range(block, min(block + _CACHED_ROWS, len(x)), ROWS):
                _tile(
                    x.ctypes.data + top * inputs,
                    inputs,
                    panels.ctypes.data + first * inputs,
                    tile.ctypes.data,
                )
                for row in range(ROWS):
                    row_scale = row_scales[top + row, 0]
                    for i in range(COLUMNS):
                        column = np.uint64(first + i)
                        whole = np.float32(np.int32(tile[row, i] - offsets[column]))
                        output[top + row, column] = whole * scales[column] * row_scale
    return output
