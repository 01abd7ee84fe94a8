"""The arrays that kernels are given: NumPy's, except that an index is never negative.

Numba tests every signed index in case it counts from the end. In the tightest loops those tests
were half of the instructions, so `array[-1]` is given up and `array[len(array) - 1]` is written.
"""

import operator
from typing import Annotated, Any

import numba
import numpy as np
from numba import types
from numba.extending import lower_builtin, models, register_model
from numpy.typing import NDArray

# An annotation's second part is the dtype. One with a shape gives rows of a constant width.
Array = NDArray[Any]
U8 = Annotated[Array, np.dtype("u1")]
U16 = Annotated[Array, np.dtype("<u2")]
U32 = Annotated[Array, np.dtype("<u4")]
I16 = Annotated[Array, np.dtype("<i2")]
I32 = Annotated[Array, np.dtype("<i4")]
I64 = Annotated[Array, np.dtype("<i8")]
F32 = Annotated[Array, np.dtype("<f4")]


class ForwardArray(types.Array):  # type: ignore[misc]
    def __init__(self, dtype: Any, ndim: int, layout: str, **flags: Any) -> None:
        super().__init__(dtype, ndim, layout, name=f"forward({dtype}, {ndim}d, {layout})", **flags)

    def copy(self, **changes: Any) -> "ForwardArray":
        """Rows and slices keep the type."""
        plain = super().copy(**changes)
        return ForwardArray(plain.dtype, plain.ndim, plain.layout, readonly=not plain.mutable)


def array_type(dtype: np.dtype[Any]) -> ForwardArray:
    return ForwardArray(numba.from_dtype(dtype.base), 1 + dtype.ndim, "C")


def _with_unsigned_index(operation: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, index, *value = signature.args
        plain = types.Array(array.dtype, array.ndim, array.layout)
        unsigned = types.uintp
        if isinstance(index, types.BaseTuple):
            unsigned = types.UniTuple(types.uintp, len(index))
        position = context.cast(builder, args[1], index, unsigned)
        indexed = context.get_function(operation, signature.return_type(plain, unsigned, *value))
        return indexed(builder, [args[0], position, *args[2:]])

    return lower


register_model(ForwardArray)(models.ArrayModel)
for _index in types.Integer, types.BaseTuple:
    lower_builtin(operator.getitem, ForwardArray, _index)(_with_unsigned_index(operator.getitem))
    lower_builtin(operator.setitem, ForwardArray, _index, types.Any)(
        _with_unsigned_index(operator.setitem)
    )
