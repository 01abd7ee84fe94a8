"""Turning spans and numbers into Python lists, with no interpreter in the loop."""

import numpy as np

from irseg.jit import I32, I64, Bundle, kernel
from irseg.jit.cpython import (
    UCS4,
    failed,
    get_item,
    get_slice,
    new_integer,
    new_list,
    new_string,
    object_at,
    pause_collector,
    release,
    resume_collector,
    retain,
    set_item,
)
from irseg.text.document import Document

_SMALL = 1 << 13


class SmallNumbers(Bundle):
    """The offsets of a page as ready objects, since making one costs more than finding a word."""

    list_id: I64

    def __init__(self) -> None:
        self._numbers = list(range(_SMALL))
        super().__init__(list_id=np.array([id(self._numbers)]))


@kernel
def make_integers(numbers: I32, count: int, small: SmallNumbers) -> object:
    """The first `count` numbers, none of them negative, as a list."""
    integers, ready = new_list(count), object_at(small.list_id[0])
    if failed(integers):
        return integers
    for index in range(count):
        number = numbers[index]
        integer = retain(get_item(ready, number)) if number < _SMALL else new_integer(number)
        if failed(integer):
            release(integers)
            return integer
        set_item(integers, index, integer)
    return integers


@kernel
def make_strings(document: Document, count: int) -> object:
    """The spans as a list of strings."""
    strings = new_list(count)
    if failed(strings):
        return strings
    for span in range(count):
        start = document.starts[span]
        string = new_string(UCS4, document.chars[start:].ctypes, document.ends[span] - start)
        if failed(string):
            release(strings)
            return string
        set_item(strings, span, string)
    return strings


@kernel
def make_pairs(items: object, count: int) -> object:
    """A list of `count` items as a list of lists of two.

    Making a million lists would set off full collections, and the time would not be linear.
    """
    pairs = new_list(count // 2)
    if failed(pairs):
        return pairs
    was_collecting = pause_collector()
    for index in range(count // 2):
        pair = get_slice(items, 2 * index, 2 * index + 2)
        if failed(pair):
            release(pairs)
            pairs = pair
            break
        set_item(pairs, index, pair)
    if was_collecting:
        resume_collector()
    return pairs
