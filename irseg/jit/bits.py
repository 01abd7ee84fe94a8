"""Steps that are one or two machine instructions each."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# Numba's `int` keeps an array element's narrow type. This gives the 64 bits that kernels count in.
as_int: Callable[[Any], int] = np.int64  # type: ignore[assignment]

# The position of the lowest set bit.
lowest_bit: Callable[[int], int] = intrinsic(
    lambda _, bits: (
        types.int64(types.int64),
        lambda context, builder, signature, args: builder.cttz(
            args[0], context.get_constant(types.boolean, False)
        ),
    )
)

count_bits: Callable[[int], int] = intrinsic(
    lambda _, bits: (
        types.int64(types.int64),
        lambda context, builder, signature, args: builder.ctpop(args[0]),
    )
)

# `choose(test, a, b)` is `a if test else b` without a jump, for tests that a CPU cannot predict.
choose: Callable[[bool, int, int], int] = intrinsic(
    lambda _, test, chosen, otherwise: (
        types.int64(types.boolean, types.int64, types.int64),
        lambda context, builder, signature, args: _unpredictable(builder.select(*args)),
    )
)


BLOCK = 16

# `copy_block(target, at, source, start)` copies BLOCK bytes. Both arrays must have that room.
copy_block: Callable[[Any, int, Any, int], None] = intrinsic(
    lambda _, target, at, source, start: (
        types.void(target, types.int64, source, types.int64),
        _copy_block,
    )
)


# `prefetch(array, index)` starts fetching an element into the cache, and does not wait for it.
prefetch: Callable[[Any, int], None] = intrinsic(
    lambda _, array, index: (types.void(array, types.int64), _prefetch)
)


def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> None:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    stride = builder.extract_value(array.strides, 0)
    address = cgutils.pointer_add(
        builder, array.data, builder.mul(args[1], stride), cgutils.voidptr_t
    )
    # For reading, to be kept in every level, and of data rather than code.
    flags = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
    kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
    builder.call(
        cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *flags]
    )


def _copy_block(context: Any, builder: Any, signature: Any, args: Any) -> None:
    target, source = (
        builder.gep(
            context.make_array(signature.args[i])(context, builder, args[i]).data, [args[i + 1]]
        )
        for i in (0, 2)
    )
    cgutils.raw_memcpy(builder, target, source, context.get_constant(types.intp, BLOCK), 1)


def _unpredictable(select: Any) -> Any:
    select.set_metadata("unpredictable", select.module.add_metadata([]))
    return select
