"""A run of float64 values that compiled code holds in vector registers.

The compiler vectorises a plain loop, but keeps its running sums in memory. With lanes, a kernel can keep
several rows' sums in registers. Lanes never mix, so no result depends on how many there are.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

_CHOSEN = config.CPU_FEATURES  # type: ignore[attr-defined]
_FEATURES = binding.get_host_cpu_features().flatten() if _CHOSEN is None else _CHOSEN
# Four runs of sums take half of the registers, or less: 32 of eight values with AVX-512, else 16 of four.
LANES = 32 if "+avx512f" in _FEATURES else 8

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
    """Load matrix[row, column : column + LANES], which must all exist."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, matrix, *arguments), align=8)

    return _LANES(matrix, types.intp, types.intp), generate


@_instructions
def store(_: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> Any:
    """Store lanes in the cells that `load` reads."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, matrix, *arguments[:3]), align=8)

    return types.void(matrix, types.intp, types.intp, _LANES), generate


def _each_lane(kinds: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """Build an instruction on numbers or, if any argument is lanes, on lanes that repeat the numbers."""
    on_lanes = _LANES in kinds

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = zip(signature.args, arguments, strict=True)
        return emit(
            builder, *(_spread(builder, x) if on_lanes and kind != _LANES else x for kind, x in given)
        )

    result = _LANES if on_lanes else types.float64
    return result(*(kind if kind == _LANES else types.float64 for kind in kinds)), generate


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)([0] * LANES))


@_instructions
def zeros(_: Any) -> Any:
    return _LANES(), lambda *_: _VECTOR(None)


@_instructions
def subtract(_: Any, a: Any, b: Any) -> Any:
    return _each_lane((a, b), ir.IRBuilder.fsub)


@_instructions
def multiply(_: Any, a: Any, b: Any) -> Any:
    return _each_lane((a, b), ir.IRBuilder.fmul)


@_instructions
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return a b + c, rounded once where the processor can."""

    def emit(builder: Any, *values: Any) -> Any:
        kind = values[0].type
        name = f"llvm.fmuladd.v{LANES}f64" if kind == _VECTOR else "llvm.fmuladd.f64"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * 3), name)
        return builder.call(function, values)

    return _each_lane((a, b, c), emit)


@_instructions
def as_exponent(_: Any, values: Any) -> Any:
    """Return 2^(n - 1023), where n is the whole number in each value's last twelve bits."""

    def emit(builder: Any, value: Any) -> Any:
        bits = ir.VectorType(ir.IntType(64), LANES) if value.type == _VECTOR else ir.IntType(64)
        return builder.bitcast(builder.shl(builder.bitcast(value, bits), bits(52)), value.type)

    return _each_lane((values,), emit)


@_instructions
def where_above(_: Any, tested: Any, floor: Any, values: Any) -> Any:
    """Return `values` where tested > floor, and 0 elsewhere."""

    def emit(builder: Any, tested: Any, floor: Any, value: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", tested, floor), value, value.type(None))

    return _each_lane((tested, floor, values), emit)
