"""The processor's prefetch instruction. Without it, a loop over shuffled rows waits for memory at each."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _emit_prefetch(typing_context: Any, address: Any) -> Any:
    """Start loading the cache line at an address. The address need not be valid."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # The three flags mean: for reading, into every cache level, as data.
        builder.call(function, [builder.inttoptr(arguments[0], pointer), word(0), word(3), word(1)])
        return context.get_dummy_value()

    return types.void(types.int64), generate


prefetch: Any = intrinsic(_emit_prefetch)
