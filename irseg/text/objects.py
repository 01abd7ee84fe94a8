"""Turning spans and numbers into Python lists."""

import numpy as np

from irseg.jit import I32, I64, Bundle, inline, kernel
from irseg.jit.cpython import (
    UCS4,
    failed,
    get_item,
    new_integer,
    new_list,
    new_string,
    object_at,
    release,
    retain,
    set_item,
)
from irseg.text.document import Document

_RECENT_BITS = 14
_SMALL_NUMBERS = 1 << 13
_CHAR_BITS = 21
_LONGEST_KEYED = 3  # as many characters as fit one 64-bit key
_NO_KEY = -1
_KEY_MULTIPLIER = 0x2545F4914F6CDD1D


class Recent(Bundle):
    """The strings last made for short words, in a direct-mapped table, and the small numbers.

    Making and freeing an object costs more than finding the word did, and most of them recur.
    """

    keys: I64
    list_ids: I64

    def __init__(self) -> None:
        self._lists = [None] * (1 << _RECENT_BITS), list(range(_SMALL_NUMBERS))
        keys = np.full(1 << _RECENT_BITS, _NO_KEY)
        super().__init__(keys=keys, list_ids=np.array([id(each) for each in self._lists]))


@kernel
def make_integers(numbers: I32, count: int, recent: Recent) -> object:
    """The first `count` numbers, none of them negative, as a list."""
    integers, small = new_list(count), object_at(recent.list_ids[1])
    if failed(integers):
        return integers
    for index in range(count):
        number = numbers[index]
        integer = (
            retain(get_item(small, number)) if number < _SMALL_NUMBERS else new_integer(number)
        )
        if failed(integer):
            release(integers)
            return integer
        set_item(integers, index, integer)
    return integers


@kernel
def make_strings(document: Document, count: int, recent: Recent) -> object:
    """The spans as a list of strings."""
    strings = new_list(count)
    if failed(strings):
        return strings
    for span in range(count):
        start = document.starts[span]
        string = _string(document.chars, start, document.ends[span] - start, recent)
        if failed(string):
            release(strings)
            return string
        set_item(strings, span, string)
    return strings


@inline
def _string(chars: I32, start: int, length: int, recent: Recent) -> object:
    if length > _LONGEST_KEYED:
        return new_string(UCS4, chars[start:].ctypes, length)
    # Adding one keeps NUL apart from the end of the word.
    key = 0
    for place in range(_LONGEST_KEYED):
        key |= (chars[start + place] + 1) << (place * _CHAR_BITS)
    key &= ~(-1 << length * _CHAR_BITS)
    slot = np.uint64(key) * np.uint64(_KEY_MULTIPLIER) >> np.uint64(64 - _RECENT_BITS)
    strings = object_at(recent.list_ids[0])
    if recent.keys[slot] == key:
        return retain(get_item(strings, slot))
    string = new_string(UCS4, chars[start:].ctypes, length)
    if not failed(string):
        set_item(strings, slot, retain(string))
        recent.keys[slot] = key
    return string
