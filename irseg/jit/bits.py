"""Steps that are one or two machine instructions each."""

from collections.abc import Callable
from typing import Any

import numpy as np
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
