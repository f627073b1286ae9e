"""The innermost loops, written in vector instructions, for which Numba has no syntax. They take addresses."""

from functools import reduce
from itertools import product
from typing import Any

import numba
from llvmlite import binding, ir
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from simp_core.search.cpu.packing import GROUP, PANEL

# These are what Numba compiles for. NUMBA_CPU_NAME=generic makes the list empty.
_CHOSEN = numba.config.CPU_FEATURES
_FEATURES = (get_host_cpu_features() if _CHOSEN is None else _CHOSEN).split(",")
TARGET = " ".join([numba.config.CPU_NAME or binding.get_host_cpu_name(), *_FEATURES])
SUPPORTED = "+avx2" in _FEATURES and "+f16c" in _FEATURES
VNNI = "+avx512vnni" in _FEATURES
# A tile of a matrix product is as large as the registers can hold: two vectors of sums for each row.
ROWS, COLUMNS = (8, 32) if VNNI else (4, 16)
CACHE_LINE = 64
_LANES = COLUMNS // 2
_WORD, _FLOAT, _HALF = ir.IntType(32), ir.FloatType(), ir.HalfType()


class _Code:
    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def at(self, kind: Any, address: Any, *offsets: Any) -> Any:
        for offset in offsets:
            address = self.builder.add(address, address.type(offset) if isinstance(offset, int) else offset)
        return self.builder.inttoptr(address, kind.as_pointer())

    def load(self, kind: Any, address: Any, *offsets: Any) -> Any:
        return self.builder.load(self.at(kind, address, *offsets), align=1)

    def store(self, value: Any, address: Any, *offsets: Any) -> None:
        self.builder.store(value, self.at(value.type, address, *offsets), align=1)

    def spread(self, value: Any, lanes: int) -> Any:
        empty = ir.VectorType(value.type, lanes)(None)
        first = self.builder.insert_element(empty, value, _WORD(0))
        return self.builder.shuffle_vector(first, empty, ir.VectorType(_WORD, lanes)(None))

    def call(self, name: str, kind: Any, *arguments: Any) -> Any:
        shape = ir.FunctionType(kind, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, shape, f"llvm.{name}")
        return self.builder.call(function, arguments, fastmath=("fast",) if kind == _FLOAT else ())

    def prefetch(self, address: Any, *offsets: Any) -> None:
        """Asks for a line to be read into the second-level cache. Any address is harmless."""
        place = self.at(ir.IntType(8), address, *offsets)
        self.call("prefetch.p0", ir.VoidType(), place, _WORD(0), _WORD(2), _WORD(1))

    def widened(self, address: Any, lanes: int) -> Any:
        halves = self.load(ir.VectorType(_HALF, lanes), address)
        return self.builder.fpext(halves, ir.VectorType(_FLOAT, lanes))

    def add_products(self, sums: Any, factors: list[tuple[Any, Any]]) -> Any:
        """Adds to each lane the four products of its bytes, for each pair of unsigned and signed ones."""
        if VNNI:
            for unsigned, signed in factors:
                sums = self.call("x86.avx512.vpdpbusd.512", sums.type, sums, unsigned, signed)
            return sums
        byte, short = ir.VectorType(ir.IntType(8), 32), ir.VectorType(ir.IntType(16), 16)
        pairs = [
            self.call("x86.avx2.pmadd.ub.sw", short, *(self.builder.bitcast(own, byte) for own in both))
            for both in factors
        ]
        # Widening takes a multiplication too, so it is done once for all. The packing rules out an overflow.
        total = reduce(self.builder.add, pairs)
        return self.builder.add(sums, self.call("x86.avx2.pmadd.wd", sums.type, total, short([1] * 16)))


def _tile(
    _: Any, x: Any, inputs: Any, panel: Any, starts: Any, scales: Any, output: Any, outputs: Any
) -> Any:
    """ROWS rows of bytes times the panels of COLUMNS outputs. `scales` are those of rows and columns."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        x, inputs, panel, starts, scales, output, outputs = arguments
        code, number, halves = _Code(builder), inputs.type, (0, 4 * _LANES)
        words, floats = ir.VectorType(_WORD, _LANES), ir.VectorType(_FLOAT, _LANES)
        sums = [
            [cgutils.alloca_once_value(builder, code.load(words, starts, half)) for half in halves]
            for _ in range(ROWS)
        ]
        with cgutils.for_range_slice(builder, number(0), inputs, number(GROUP)) as (place, _):
            start, steps = builder.add(panel, builder.mul(place, number(PANEL))), range(0, GROUP, 4)
            # A panel's line fills one register with VNNI, so the next panel fills the other.
            second = builder.mul(inputs, number(PANEL)) if VNNI else halves[1]
            weights = [
                [code.load(words, start, step * PANEL, side) for step in steps] for side in (0, second)
            ]
            for step, side in product(steps, (0, second) if VNNI else (0,)):
                code.prefetch(start, builder.mul(inputs, number(COLUMNS)), step * PANEL, side)
            for row, own in enumerate(sums):
                first = builder.add(builder.mul(inputs, number(row)), place)
                fours = [code.spread(code.load(_WORD, x, first, step), _LANES) for step in steps]
                for column, total in zip(weights, own, strict=True):
                    factors = list(zip(fours, column, strict=True))
                    builder.store(code.add_products(builder.load(total), factors), total)
        row_scales, column_scales = cgutils.unpack_tuple(builder, scales)
        for row, own in enumerate(sums):
            row_scale = code.spread(code.load(_FLOAT, row_scales, 4 * row), _LANES)
            for half, total in zip(halves, own, strict=True):
                value = builder.sitofp(builder.load(total), floats)
                value = builder.fmul(builder.fmul(value, code.load(floats, column_scales, half)), row_scale)
                code.store(value, output, builder.mul(outputs, number(4 * row)), half)

    word = numba.intp
    return numba.void(word, word, word, word, numba.types.UniTuple(word, 2), word, word), write


def _dot(_: Any, query: Any, key: Any, head: Any) -> Any:
    """Of float32 and float16. `head` is any tuple with an item for every eight values."""
    lanes = 8 * len(head)

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code = _Code(builder)
        key = code.widened(arguments[1], lanes)
        products = builder.fmul(code.load(key.type, arguments[0]), key)
        return code.call(f"vector.reduce.fadd.v{lanes}f32", _FLOAT, _FLOAT(0), products)

    return numba.float32(numba.intp, numba.intp, head), write


def _add_weighted(_: Any, output: Any, value: Any, weight: Any, head: Any) -> Any:
    """Adds float16 values, times a weight, to float32."""
    lanes = 8 * len(head)

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        code = _Code(builder)
        weighted = builder.fmul(code.widened(arguments[1], lanes), code.spread(arguments[2], lanes))
        code.store(builder.fadd(code.load(weighted.type, arguments[0]), weighted), arguments[0])

    return numba.void(numba.intp, numba.intp, numba.float32, head), write


def _half_bits(_: Any, value: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.fptrunc(arguments[0], _HALF), ir.IntType(16))

    return numba.uint16(numba.float32), write


def _half_value(_: Any, bits: Any) -> Any:
    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fpext(builder.bitcast(arguments[0], _HALF), _FLOAT)

    return numba.float32(numba.uint16), write


def _larger(_: Any, first: Any, second: Any) -> Any:
    """Unlike Python's max, this can be vectorised."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _Code(builder).call("maxnum.f32", _FLOAT, *arguments)

    return numba.float32(numba.float32, numba.float32), write


def _prefetch(_: Any, address: Any) -> Any:
    return numba.void(numba.intp), lambda context, builder, signature, own: _Code(builder).prefetch(*own)


tile, dot, add_weighted, half_bits, half_value, larger, prefetch = map(
    intrinsic, (_tile, _dot, _add_weighted, _half_bits, _half_value, _larger, _prefetch)
)
