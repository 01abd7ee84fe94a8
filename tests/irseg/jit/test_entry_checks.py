"""What `entry` refuses in a bounds-checked run."""

from typing import Annotated

import numba
import numpy as np
import pytest

from irseg.jit import I32, Array, Bundle, entry, kernel

Rows = Annotated[Array, np.dtype(("<i4", 2))]
NUMBERS = np.arange(4, dtype=np.int32)


class Box(Bundle):
    numbers: I32


class Crate(Bundle):
    numbers: I32


@kernel
def total(box: Box, numbers: I32, rows: Rows, text: str, data: bytes, more: int) -> int:
    return box.numbers[1] + numbers[2] + rows[1, 1] + len(data) + more


@pytest.fixture
def call(monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    box = Box(numbers=NUMBERS)
    right = {"box": box.address, "numbers": NUMBERS, "rows": NUMBERS.reshape(2, 2)}
    right |= {"text": "茶", "data": b"tea", "more": np.int64(10)}
    yield lambda **changes: entry.__wrapped__(total)(*(right | changes).values())
    del box  # It had to live until now.


def test_right_arguments_pass(call):
    assert call() == 1 + 2 + 3 + 3 + 10


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("numbers", NUMBERS.astype(np.int64)),
        ("numbers", NUMBERS[::2]),
        ("numbers", NUMBERS.reshape(2, 2)),
        ("numbers", [0, 1, 2]),
        ("rows", NUMBERS.reshape(1, 4)),
        ("text", b"tea"),
        ("data", "茶"),
        ("more", 1.5),
        ("box", 0),
    ],
)
def test_a_wrong_argument_is_named(call, name, value):
    with pytest.raises(TypeError, match=f"total: {name} must be"):
        call(**{name: value})


def test_an_address_is_of_a_live_bundle_of_the_right_class(call):
    crate = Crate(numbers=NUMBERS)
    for address in crate.address, Box(numbers=NUMBERS).address:
        with pytest.raises(TypeError, match="a live Box"):
            call(box=address)


def test_other_runs_call_the_native_code_itself(monkeypatch):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 0)
    assert type(entry.__wrapped__(total)) is type(len)
    assert type(Box(numbers=NUMBERS).address) is int
