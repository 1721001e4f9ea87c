"""A vector register's floats as one value in numba, for AVX-512, AVX2 or NEON.

Left to itself, LLVM wraps each loop over a row in set-up and remainder code that costs more than
a row of 100 numbers does. With lanes, the kernel's loops compile to just what they say.
numba caches a kernel by its own file's date, so touch `kernel.py` after changing this one.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

# Wider lanes than the processor's would spill out of its 16 registers. NEON has 32, of four floats
# each, and takes them in pairs. numba's cache is keyed by the processor.
WIDTH = 16 if binding.get_host_cpu_features().get("avx512f") else 8

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_FAST = ("fast",)  # Lets a multiplication and an addition fuse.


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="lanes")


lanes = LanesType()
Lanes: TypeAlias = Any  # A value of that type, in compiled code.


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Return the address of matrix[row, column], from a call's first three arguments."""
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, arguments[0])
    place = [context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (1, 2)]
    element = cgutils.get_item_pointer(context, builder, kind, matrix, place)
    return builder.bitcast(element, _FLOATS.as_pointer())


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return lanes(matrix, row, column), emit


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[3], _address(context, builder, signature, arguments), align=4)

    return types.void(matrix, row, column, value), emit


@intrinsic
def prefetch(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        row_address = _address(context, builder, signature, arguments)
        address = builder.bitcast(row_address, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_write, nearest_cache, as_data = map(cgutils.int32_t, (1, 3, 1))
        builder.call(function, [address, to_write, nearest_cache, as_data])

    return types.void(matrix, row, column), emit


@intrinsic
def broadcast(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = context.cast(builder, arguments[0], signature.args[0], types.float32)
        first = builder.insert_element(_FLOATS(None), number, cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, WIDTH)(None))

    return lanes(value), emit


@intrinsic
def reduce_sum(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _FLOATS])
        name = f"llvm.vector.reduce.fadd.v{WIDTH}f32"
        function = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(function, [ir.FloatType()(0), arguments[0]], fastmath=_FAST)

    return types.float32(value), emit


@intrinsic
def six_sums(typing: Any, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> Any:
    """Put each argument's sum in a lane of its own, in far fewer steps than six reductions."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def folded(left: Any, right: Any, evens: list[int], apart: int) -> Any:
            places = ir.VectorType(cgutils.int32_t, WIDTH)
            halves = (places([n + shift for n in evens]) for shift in (0, apart))
            return builder.fadd(*(builder.shuffle_vector(left, right, half) for half in halves))

        # Shuffles are cheap within a block of four lanes, so each block is summed first.
        blocks = range(0, WIDTH, 4)
        pairs = [block + n for block in blocks for n in (0, 2, WIDTH, WIDTH + 2)]
        ab, cd, ef = (folded(arguments[n], arguments[n + 1], pairs, 1) for n in (0, 2, 4))
        sums = folded(ab, cd, pairs, 1), folded(ef, ef, pairs, 1)
        across = [block + n for block in range(0, 2 * WIDTH, 8) for n in range(4)]
        whole = folded(*sums, across, 4)
        return whole if WIDTH == 8 else folded(whole, whole, across, 4)

    return lanes(a, b, c, d, e, f), emit


@intrinsic
def clip(typing: Any, value: Any, low: Any, high: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x, low, high = arguments
        x = builder.select(builder.fcmp_ordered("<", x, low, flags=_FAST), low, x)
        return builder.select(builder.fcmp_ordered(">", x, high, flags=_FAST), high, x)

    return lanes(lanes, lanes, lanes), emit


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return getattr(builder, instruction)(*arguments, flags=_FAST)

        return lanes(lanes, lanes), emit

    @overload(operation)
    def choose(left, right):  # type: ignore[no-untyped-def]  # Must match the lambda exactly.
        return (lambda left, right: apply(left, right)) if left == right == lanes else None


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
