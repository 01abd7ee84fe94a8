"""Integer steps that are one machine instruction each."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

# Numba tests every signed index for a negative value. Hot loops index with this to skip the test.
unsigned: Callable[[int], int] = np.uint64  # type: ignore[assignment]

# The position of the lowest set bit.
lowest_bit: Callable[[int], int] = intrinsic(
    lambda _, bits: (
        types.int64(types.int64),
        lambda context, builder, signature, args: builder.cttz(
            args[0], context.get_constant(types.boolean, False)
        ),
    )
)

# `choose(test, a, b)` is `a if test else b` without a jump, for tests that a CPU cannot predict.
choose: Callable[[bool, int, int], int] = intrinsic(
    lambda _, test, chosen, otherwise: (
        types.int64(types.boolean, types.int64, types.int64),
        lambda context, builder, signature, args: _unpredictable(builder.select(*args)),
    )
)


def _unpredictable(select: Any) -> Any:
    select.set_metadata("unpredictable", select.module.add_metadata([]))
    return select
