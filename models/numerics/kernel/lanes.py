"""A run of float64 values that compiled code holds in vector registers.

The compiler vectorises a plain loop, but keeps its running sums in memory. With lanes, a kernel can keep
several rows' sums in registers. Lanes never mix, so no result depends on how many there are.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

# Four runs of sums take half of the registers, or less: 32 of eight values with AVX-512, else 16 of four.
LANES = 32 if binding.get_host_cpu_features().get("avx512f") else 8

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_instructions: Callable[..., Any] = intrinsic  # callers leave out the first argument, numba's typing context


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, kind: Any, matrix: Any, row: Any, column: Any) -> Any:
    array = context.make_array(kind)(context, builder, matrix)
    cell = cgutils.get_item_pointer(context, builder, kind, array, [row, column])
    return builder.bitcast(cell, _VECTOR.as_pointer())


@_instructions
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """matrix[row, column : column + LANES], which must all exist."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, matrix, *arguments), align=8)

    return _LANES(matrix, types.intp, types.intp), generate


@_instructions
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Writes where `load` reads."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, matrix, *arguments[:3]), align=8)

    return types.void(matrix, types.intp, types.intp, _LANES), generate


@_instructions
def spread(_: Any, value: Any) -> Any:
    """`value` in every lane."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)([0] * LANES))

    return _LANES(types.float64), generate


@_instructions
def subtract(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.fsub(*arguments)

    return _LANES(_LANES, _LANES), generate


@_instructions
def multiply(_: Any, a: Any, b: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.fmul(*arguments)

    return _LANES(_LANES, _LANES), generate


@_instructions
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a b + c, rounded once where the processor can."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f64")
        return builder.call(function, arguments)

    return _LANES(_LANES, _LANES, _LANES), generate


@_instructions
def as_exponent(_: Any, lanes: Any) -> Any:
    """2^(n - 1023), where n is the whole number in each value's last twelve bits."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        bits = ir.VectorType(ir.IntType(64), LANES)
        return builder.bitcast(builder.shl(builder.bitcast(arguments[0], bits), bits([52] * LANES)), _VECTOR)

    return _LANES(_LANES), generate


@_instructions
def where_above(_: Any, tested: Any, floor: Any, lanes: Any) -> Any:
    """`lanes` where tested > floor, and 0 elsewhere."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        above = builder.fcmp_ordered(">", *arguments[:2])
        return builder.select(above, arguments[2], _VECTOR([0.0] * LANES))

    return _LANES(_LANES, _LANES, _LANES), generate
