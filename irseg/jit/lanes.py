"""Rows of 16-bit numbers that are added side by side, in one vector register."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8
NOTHING = -1  # as a pick, gives 0

_NUMBER = ir.IntType(16)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        self.count = count
        super().__init__(f"lanes({count})")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(_NUMBER, kind.count))


register_model(LanesType)(_LanesModel)
_SUMS = LanesType(LANES)


def _row_address(context: Any, builder: Any, kind: Any, array: Any, index: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, row.as_pointer()), [index])


def _loader(bits: int, count: int) -> Callable[[Any, int], Any]:
    def load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        row = ir.VectorType(ir.IntType(bits), count)
        address = _row_address(context, builder, signature.args[0], args[0], args[1], row)
        return builder.sext(builder.load(address, align=1), ir.VectorType(_NUMBER, count))

    loader: Callable[[Any, int], Any] = intrinsic(
        lambda _, array, index: (LanesType(count)(array, types.int64), load)
    )
    return loader


def _add_picked(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    sums, row, picks = args
    picked = sums.type(None)
    for lane, pick in enumerate(cgutils.unpack_tuple(builder, picks)):
        is_nothing = builder.icmp_signed("==", pick, pick.type(NOTHING))
        value = builder.select(is_nothing, _NUMBER(0), builder.extract_element(row, pick))
        picked = builder.insert_element(picked, value, pick.type(lane))
    return builder.add(sums, picked)


def _store(context: Any, builder: Any, signature: Any, args: Any) -> None:
    array, index, sums = args
    address = _row_address(context, builder, signature.args[0], array, index, sums.type)
    builder.store(sums, address, align=1)


# `load_…(array, index)` reads a row of just that size.
load_16_shorts, load_8_bytes = _loader(16, 16), _loader(8, 8)

zero_lanes: Callable[[], Any] = intrinsic(
    lambda _: (
        _SUMS(),
        lambda context, builder, signature, args: context.get_value_type(_SUMS)(None),
    )
)

# `add_picked(sums, row, picks)` adds `row[picks[lane]]` to each lane. With constant picks that is
# one shuffle and one addition.
add_picked: Callable[[Any, Any, tuple[int, ...]], Any] = intrinsic(
    lambda _, sums, row, picks: (_SUMS(_SUMS, row, picks), _add_picked)
)

store_lanes: Callable[[Any, int, Any], None] = intrinsic(
    lambda _, array, index, sums: (types.void(array, types.int64, _SUMS), _store)
)
